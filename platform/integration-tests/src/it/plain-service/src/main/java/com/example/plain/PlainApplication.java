package com.example.plain;

import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.WebSocketMessage;

@SpringBootApplication
public class PlainApplication {
    public static void main(String[] args) {
        SpringApplication.run(PlainApplication.class, args);
    }

    @Bean
    HandlerMapping echoSocket() {
        WebSocketHandler echo = session -> session.send(session.receive().map(WebSocketMessage::retain));
        return new SimpleUrlHandlerMapping(Map.of("/echo", echo), -1);
    }
}
