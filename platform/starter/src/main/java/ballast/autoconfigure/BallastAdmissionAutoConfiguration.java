package ballast.autoconfigure;

import ballast.internal.admission.Admission;
import ballast.internal.admission.FailureDelay;
import ballast.internal.admission.LoadShedder;
import ballast.internal.admission.Offloading;
import ballast.internal.admission.Refusals;
import ballast.internal.admission.RouteAdmission;
import ballast.internal.admission.ShedUrls;
import ballast.internal.settings.Settings;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.reactive.HandlerAdapter;

/** Load shedding, by request loop and by route. */
@AutoConfiguration
@Import({Admission.class, LoadShedder.Factory.class, Refusals.class, FailureDelay.class, Offloading.class})
public final class BallastAdmissionAutoConfiguration {
    static final String ROUTE_ADMISSION = "ballastRouteAdmission";

    @Bean
    ShedUrls ballastShedUrls() {
        return new ShedUrls(System::nanoTime);
    }

    @Bean(ROUTE_ADMISSION)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
    RouteAdmission routeAdmission(
            List<HandlerAdapter> adapters,
            Settings settings,
            LoadShedder.Factory shedders,
            ShedUrls shedUrls,
            Offloading offloading) {
        return new RouteAdmission(adapters, settings, shedders, shedUrls, offloading);
    }
}
