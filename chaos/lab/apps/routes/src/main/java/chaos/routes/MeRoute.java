package chaos.routes;

import java.util.List;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.GrantedAuthority;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class MeRoute {

    private static final String SCOPE = "SCOPE_";

    record Me(String subject, List<String> scopes) {}

    @GetMapping("/v1/me")
    Me me(Authentication caller) {
        List<String> scopes = caller.getAuthorities().stream()
                .map(GrantedAuthority::getAuthority)
                .filter(authority -> authority != null && authority.startsWith(SCOPE))
                .map(authority -> authority.substring(SCOPE.length()))
                .toList();
        return new Me(caller.getName(), scopes);
    }
}
