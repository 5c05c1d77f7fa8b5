package com.example.plain;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.webtestclient.autoconfigure.AutoConfigureWebTestClient;
import org.springframework.core.env.Environment;
import org.springframework.test.web.reactive.server.WebTestClient;

@SpringBootTest(properties = "ballast.http.deadline=300ms")
@AutoConfigureWebTestClient
class NoServerTest {
    @Test
    void theDeadlineApplies(@Autowired WebTestClient client) {
        client.get().uri("/never").exchange().expectStatus().isEqualTo(504);
    }

    @Test
    void testsNeitherWarmUpNorDrain(@Autowired Environment environment) {
        assertThat(environment.getProperty("ballast.lifecycle.warm-up")).isEqualTo("0s");
        assertThat(environment.getProperty("ballast.lifecycle.drain")).isEqualTo("0s");
    }
}
