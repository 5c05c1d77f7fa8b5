package com.example.plain;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.testing.stubs.Listener;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.boot.webtestclient.autoconfigure.AutoConfigureWebTestClient;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.http.MediaType;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import org.springframework.web.reactive.socket.WebSocketMessage;
import org.springframework.web.reactive.socket.client.ReactorNettyWebSocketClient;
import reactor.core.publisher.Mono;

@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"ballast.http.stream-silence=1s", "spring.http.clients.read-timeout=20s"})
@AutoConfigureWebTestClient
class RealServerTest {
    @Autowired
    WebTestClient client;

    @LocalServerPort
    int port;

    @Test
    void routingAndStaticFilesAreAsInPlainBoot() {
        client.get().uri("/greeting/").exchange().expectStatus().isNotFound();
        client.get().uri("/hello.txt").exchange().expectBody(String.class).isEqualTo("Hello from a static file.\n");
        client.get().uri("/actuator/health").exchange().expectStatus().isNotFound();
    }

    @Test
    void jsonRulesAreAsInPlainBoot() {
        order("{\"count\":36.7}").expectBody().jsonPath("count").isEqualTo(36);
    }

    @Test
    void bodiesHaveBallastsLimitAndNotSprings() {
        order(withNote(500_000)).expectStatus().isOk();
        order(withNote(1_100_000)).expectStatus().isEqualTo(413);
    }

    @Test
    void bootsOwnClientKeepsItsLimit(@Autowired WebClient.Builder clients) {
        Mono<String> large = clients.build()
                .post()
                .uri("http://127.0.0.1:{port}/orders", port)
                .contentType(MediaType.APPLICATION_JSON)
                .bodyValue(withNote(500_000))
                .retrieve()
                .bodyToMono(String.class);

        assertThatThrownBy(large::block).hasRootCauseInstanceOf(DataBufferLimitException.class);
    }

    @Test
    void bootsOwnClientIsGuarded(@Autowired WebClient.Builder clients, @Autowired MeterRegistry meters) {
        Mono<String> refused = clients.build()
                .get()
                .uri("http://127.0.0.1:" + Listener.freePort())
                .retrieve()
                .bodyToMono(String.class);

        assertThatThrownBy(refused::block).isInstanceOf(WebClientRequestException.class);
        assertThat(meters.get("ballast.upstream.retries").counters()).anyMatch(retries -> retries.count() == 2);
    }

    @Test
    void aWebSocketOutlivesTheLimitOnSilence() {
        List<String> heard = new CopyOnWriteArrayList<>();
        new ReactorNettyWebSocketClient()
                .execute(
                        URI.create("ws://127.0.0.1:" + port + "/echo"),
                        session -> session.send(
                                        Mono.delay(Duration.ofMillis(2000)).map(_ -> session.textMessage("late")))
                                .and(session.receive()
                                        .map(WebSocketMessage::getPayloadAsText)
                                        .next()
                                        .doOnNext(heard::add)))
                .block();

        assertThat(heard).containsExactly("late");
    }

    @Test
    void aPausedContextComesBackWhole(@Autowired ConfigurableApplicationContext context) {
        context.pause();
        context.restart();

        client.get().uri("/greeting").exchange().expectStatus().isOk();
        client.get()
                .uri(
                        "http://127.0.0.1:{port}/actuator/health/liveness",
                        context.getEnvironment().getProperty("local.management.port"))
                .exchange()
                .expectStatus()
                .isOk();
    }

    private static String withNote(int length) {
        return "{\"count\":1,\"note\":\"" + "x".repeat(length) + "\"}";
    }

    private WebTestClient.ResponseSpec order(String json) {
        return client.post()
                .uri("/orders")
                .contentType(MediaType.APPLICATION_JSON)
                .bodyValue(json)
                .exchange();
    }
}
