package chaos.mvc;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.PositiveOrZero;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

@RestController
class Routes {

    private static final String ID = "[A-Za-z0-9_-]{1,64}";
    private static final ParameterizedTypeReference<List<Person>> PEOPLE = new ParameterizedTypeReference<>() {};

    record Me(String subject, List<String> scopes) {}

    record Person(String id, String firstName, String lastName, int age) {}

    record Details(
            @NotBlank String firstName,
            @NotBlank String lastName,
            @PositiveOrZero int age) {}

    private final RestClient directory;
    private final RedisTemplate<String, Person> redis = new RedisTemplate<>();

    Routes(RestClient.Builder builder, @Value("${DIRECTORY_URL}") String url, RedisConnectionFactory connections) {
        directory = builder.baseUrl(url).build();
        redis.setConnectionFactory(connections);
        redis.setKeySerializer(RedisSerializer.string());
        redis.setValueSerializer(new JacksonJsonRedisSerializer<>(Person.class));
        redis.afterPropertiesSet();
    }

    @GetMapping("/v1/me")
    Me me(Authentication caller) {
        return new Me(
                caller.getName(),
                AuthorityUtils.authorityListToSet(caller.getAuthorities()).stream()
                        .filter(authority -> authority.startsWith("SCOPE_"))
                        .map(authority -> authority.substring("SCOPE_".length()))
                        .toList());
    }

    @GetMapping("/v1/people/{id}")
    Person person(@PathVariable @Pattern(regexp = ID) String id) {
        Person person = redis.opsForValue().get("people:" + id);
        if (person == null) {
            person = directory.get().uri("/people/{id}", id).retrieve().requiredBody(Person.class);
            redis.opsForValue().set("people:" + id, person, Duration.ofSeconds(60));
        }
        return person;
    }

    @GetMapping("/v1/people/{id}/contacts")
    List<Person> contacts(@PathVariable @Pattern(regexp = ID) String id) {
        return directory.get().uri("/people/{id}/contacts", id).retrieve().requiredBody(PEOPLE);
    }

    @PutMapping("/v1/people/{id}")
    Person update(@PathVariable @Pattern(regexp = ID) String id, @Valid @RequestBody Details details) {
        Person person =
                directory.put().uri("/people/{id}", id).body(details).retrieve().requiredBody(Person.class);
        redis.delete("people:" + id);
        return person;
    }
}
