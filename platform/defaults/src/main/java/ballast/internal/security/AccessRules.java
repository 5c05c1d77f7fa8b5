package ballast.internal.security;

import ballast.internal.core.Internals;
import ballast.internal.core.Scalars;
import ballast.internal.plan.PathShape;
import ballast.internal.routing.HeadRequests;
import ballast.internal.routing.HeadRules;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.authorization.AuthorizationResult;
import org.springframework.security.authorization.ReactiveAuthorizationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.server.authorization.AuthorizationContext;
import org.springframework.security.web.server.authorization.AuthorizationWebFilter;
import org.springframework.security.web.server.util.matcher.OrServerWebExchangeMatcher;
import org.springframework.security.web.server.util.matcher.PathPatternParserServerWebExchangeMatcher;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher;
import org.springframework.security.web.server.util.matcher.ServerWebExchangeMatcher.MatchResult;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilter;
import org.springframework.web.util.pattern.PathPattern;
import reactor.core.publisher.Mono;

/** A chain's access rules, in order. It finds the one that applies without an operator for each that does not. */
final class AccessRules implements ReactiveAuthorizationManager<ServerWebExchange> {

    private static final Mono<AuthorizationResult> DENIED = Mono.just(new AuthorizationDecision(false));
    private static final Mono<MatchResult> NO_MATCH = MatchResult.notMatch();

    private record PathMatcher(@Nullable Object method, PathShape shape, PathPattern pattern) {}

    /** @param paths null if the matcher is more than a list of methods and paths */
    private record Rule(
            ServerWebExchangeMatcher matcher,
            @Nullable List<PathMatcher> paths,
            ReactiveAuthorizationManager<AuthorizationContext> access) {}

    private final ReactiveAuthorizationManager<ServerWebExchange> forHead;
    private final List<Rule> rules;

    private AccessRules(HeadRules head) {
        forHead = head;
        rules = head.rules().stream()
                .map(rule -> rule(rule.getMatcher(), rule.getEntry()))
                .toList();
    }

    /** Spring wraps even a single matcher in an "or", which costs several operators. */
    private static Rule rule(
            ServerWebExchangeMatcher matcher, ReactiveAuthorizationManager<AuthorizationContext> access) {
        List<ServerWebExchangeMatcher> all = matcher.getClass() == OrServerWebExchangeMatcher.class
                ? Internals.readList(matcher, "matchers")
                : List.of(matcher);
        return new Rule(all.size() == 1 ? all.getFirst() : matcher, pathsOf(all), access);
    }

    static void install(List<WebFilter> filters) {
        for (WebFilter filter : filters) {
            if (filter instanceof AuthorizationWebFilter
                    && Internals.readNullable(filter, "authorizationManager") instanceof HeadRules head) {
                Internals.write(filter, "authorizationManager", new AccessRules(head));
            }
        }
    }

    /** Spring takes a matcher that says nothing to have said no. */
    static Mono<MatchResult> match(ServerWebExchangeMatcher matcher, ServerWebExchange exchange) {
        Mono<MatchResult> match = matcher.matches(exchange);
        return Scalars.valueOf(match) != null ? match : match.switchIfEmpty(NO_MATCH);
    }

    @Override
    public Mono<AuthorizationResult> authorize(Mono<Authentication> caller, ServerWebExchange exchange) {
        return HeadRequests.wasSentAsHead(exchange) ? forHead.authorize(caller, exchange) : from(0, caller, exchange);
    }

    private Mono<AuthorizationResult> from(int first, Mono<Authentication> caller, ServerWebExchange exchange) {
        ServerHttpRequest request = exchange.getRequest();
        PathShape path = PathShape.ofRequest(request);
        for (int at = first; at < rules.size(); at++) {
            Rule rule = rules.get(at);
            Mono<MatchResult> match =
                    rule.paths() == null ? rule.matcher().matches(exchange) : match(rule.paths(), path, request);
            MatchResult known = Scalars.valueOf(match);
            if (known == null || known.isMatch()) {
                int next = at + 1;
                return match.flatMap(result -> result.isMatch()
                                ? rule.access()
                                        .authorize(caller, new AuthorizationContext(exchange, result.getVariables()))
                                : Mono.empty())
                        .switchIfEmpty(Mono.defer(() -> from(next, caller, exchange)));
            }
        }
        return DENIED;
    }

    private static Mono<MatchResult> match(
            List<PathMatcher> paths, @Nullable PathShape path, ServerHttpRequest request) {
        for (PathMatcher matcher : paths) {
            if (matcher.shape().admits(path)
                    && (matcher.method() == null || matcher.method().equals(request.getMethod()))) {
                PathPattern.PathMatchInfo match =
                        matcher.pattern().matchAndExtract(request.getPath().pathWithinApplication());
                if (match != null) {
                    return MatchResult.match(new HashMap<>(match.getUriVariables()));
                }
            }
        }
        return NO_MATCH;
    }

    private static @Nullable List<PathMatcher> pathsOf(List<ServerWebExchangeMatcher> all) {
        if (!all.stream().allMatch(PathPatternParserServerWebExchangeMatcher.class::isInstance)) {
            return null;
        }
        return all.stream()
                .map(one -> {
                    PathPattern pattern = Internals.read(one, "pattern", PathPattern.class);
                    return new PathMatcher(
                            Internals.readNullable(one, "method"),
                            PathShape.ofPattern(pattern.getPatternString()),
                            pattern);
                })
                .toList();
    }
}
