package com.example.service;

import static org.assertj.core.api.Assertions.assertThat;

import ballast.testing.TestService;
import ballast.testing.stubs.RoutesFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ApplicationTest {

    @RegisterExtension
    static final TestService service = new TestService();

    @Test
    void tellsCallersWhoTheyAre() {
        service.identity().register("other", "someone", "write read");

        assertThat(service.get("/v1/me", "Authorization: Bearer other").body())
                .isEqualTo("{\"subject\":\"someone\",\"scopes\":[\"read\",\"write\"]}");
    }

    @Test
    void servesEachRouteInItsRoutesFile() {
        assertThat(RoutesFile.load().finiteRoutes())
                .allSatisfy(route -> assertThat(service.send(route).status()).isBetween(200, 299));
    }

    @Test
    void describesItsApiToAnyone() {
        assertThat(service.get("/v3/api-docs", "Authorization:")
                        .json()
                        .path("paths")
                        .propertyNames())
                .contains("/v1/me");
    }
}
