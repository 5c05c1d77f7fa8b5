package ballast.internal.settings;

import java.util.Set;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The management port is otherwise set up under management.*, as in any Spring Boot service.
 *
 * @param publicEndpoints Endpoints that are served without the application's filters, such as Spring Security's. The probes always are. Unset, the
 *     ones that Ballast exposes, unless the application chooses what to expose.
 */
public record ManagementSettings(@DefaultValue Set<String> publicEndpoints) {}
