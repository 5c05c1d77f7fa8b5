package chaos.routes;

public record Person(String id, String firstName, String lastName, int age) {}
