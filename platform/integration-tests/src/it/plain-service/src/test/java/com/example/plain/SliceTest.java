package com.example.plain;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webflux.test.autoconfigure.WebFluxTest;
import org.springframework.test.web.reactive.server.WebTestClient;

@WebFluxTest(Routes.class)
class SliceTest {
    @Test
    void repliesAndErrorsAreAsInProduction(@Autowired WebTestClient client) {
        client.get().uri("/greeting").exchange().expectBody(String.class).isEqualTo("Hello");
        client.post()
                .uri("/greeting")
                .exchange()
                .expectStatus()
                .isEqualTo(405)
                .expectBody()
                .jsonPath("traceId")
                .isNotEmpty();
    }
}
