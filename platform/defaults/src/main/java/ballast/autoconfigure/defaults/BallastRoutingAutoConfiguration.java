package ballast.autoconfigure.defaults;

import ballast.internal.routing.HeadRequests;
import ballast.internal.routing.HeadRules;
import ballast.internal.routing.UnreadableBodies;
import ballast.internal.server.RequestPath;
import ballast.internal.server.RouteProbe;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.filter.reactive.UrlHandlerFilter;

/** Ignores a trailing slash, serves HEAD as GET, and refuses bodies that no handler could read. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@Import(UnreadableBodies.class)
public final class BallastRoutingAutoConfiguration {

    @Bean
    @ConditionalOnMissingBean
    RequestPath.Routing ballastRouting(RouteProbe routes) {
        return new RequestPath.Routing(
                UrlHandlerFilter.trailingSlashHandler("/**").mutateRequest().build(), new HeadRequests(routes));
    }

    @Bean
    SmartInitializingSingleton ballastHeadRules(ObjectProvider<SecurityWebFilterChain> chains) {
        return () -> chains.forEach(HeadRules::install);
    }
}
