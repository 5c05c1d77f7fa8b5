package com.example.plain;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

@RestController
class Routes {
    record Order(int count, String note) {}

    @GetMapping("/greeting")
    String greeting() {
        return "Hello";
    }

    @PostMapping("/orders")
    Order order(@RequestBody Order order) {
        return order;
    }

    @GetMapping("/never")
    Mono<String> never() {
        return Mono.never();
    }
}
