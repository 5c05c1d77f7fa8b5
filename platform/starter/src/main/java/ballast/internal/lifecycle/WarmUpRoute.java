package ballast.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import ballast.internal.core.Cause;
import ballast.internal.core.Problem;
import ballast.internal.server.RequestPath;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Pattern;
import java.lang.reflect.Method;
import java.security.Principal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.http.MediaType;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.result.method.RequestMappingInfo;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.service.annotation.GetExchange;
import org.springframework.web.service.annotation.PostExchange;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A controller of the usual kind, for {@link WarmUp} to call. It exists only until readiness. */
@ResponseBody
@PreAuthorize("isAuthenticated()")
final class WarmUpRoute {

    private static final String REFUSED = "refused";
    private static final String MISSING = "missing";

    private static final ParameterizedTypeReference<List<Item>> ITEMS = new ParameterizedTypeReference<>() {};

    record Item(@NotBlank String id, String name, int count) {}

    interface Client {
        @GetExchange("/{id}")
        Mono<List<Item>> read(@PathVariable String id);

        @GetExchange("/{id}")
        Flux<Item> stream(@PathVariable String id);

        @PostExchange("/{id}")
        Mono<Item> write(@PathVariable String id, @RequestBody Item item);
    }

    static Disposable addTo(RequestMappingHandlerMapping routes, String prefix) {
        Disposable.Composite added = Disposables.composite();
        Map.of(RequestMethod.GET, "read", RequestMethod.POST, "write").forEach((verb, name) -> {
            RequestMappingInfo mapping = RequestMappingInfo.paths(prefix + "/{id}")
                    .methods(verb)
                    .produces(MediaType.APPLICATION_JSON_VALUE)
                    .build();
            Method method = BeanUtils.findDeclaredMethodWithMinimalParameters(WarmUpRoute.class, name);
            routes.registerMapping(mapping, new WarmUpRoute(), requireNonNull(method));
            added.add(() -> routes.unregisterMapping(mapping));
        });
        return added;
    }

    /** The nth call, in a mix that is mostly reads. */
    static IntFunction<Mono<?>> calls(Client client, WebClient direct) {
        return n -> switch (n % 8) {
            case 0 -> client.write("id" + n, new Item("id", "name", n));
            case 1, 2 -> client.stream("id" + n).count();
            // A refusal and a new connection, since a flood brings thousands of both at once.
            case 3 -> client.read(REFUSED + n).onErrorComplete();
            case 4 -> client.read(MISSING + n).onErrorComplete();
            case 5, 6 -> direct.get().uri("/{id}", "id" + n).retrieve().bodyToMono(ITEMS);
            default -> client.read("id" + n);
        };
    }

    /** As a filter, so that the application's exception handlers never hear of it. */
    static Mono<Void> refuseSome(ServerWebExchange exchange, WebFilterChain chain) {
        String path = exchange.getRequest().getPath().value();
        if (!path.contains(REFUSED) && !path.contains(MISSING)) {
            return chain.filter(exchange);
        }
        exchange.getAttributes().put(RequestPath.UNREPORTED, true);
        if (path.contains(MISSING)) {
            return Mono.error(Problem.ofStatus(404, null, null));
        }
        exchange.getResponse().getHeaders().setConnection("close");
        return Mono.error(new Problem(Cause.OVERLOADED, "This is the warm-up."));
    }

    Mono<List<Item>> read(@PathVariable @Pattern(regexp = "\\w+") String id, @Nullable Principal caller) {
        return Mono.just(Collections.nCopies(5, new Item(id, caller == null ? "nobody" : caller.getName(), 1)));
    }

    Item write(@RequestBody @Valid Item item) {
        return item;
    }
}
