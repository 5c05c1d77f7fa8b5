package chaos.rig;

import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One Prometheus scrape, by series. Labels are given as {@code "status=503"}. */
public record Metrics(Map<String, Double> values) {

    static Metrics parse(String scrape) {
        return new Metrics(scrape.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .collect(toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(
                                line.substring(line.lastIndexOf(' ') + 1).replace("Inf", "Infinity")))));
    }

    /** The sum of the matching series. With none it is NaN, which meets no bound, so a misspelt name cannot pass. */
    public double sum(String name, String... labels) {
        return matching(name, labels).reduce(Double::sum).orElse(Double.NaN);
    }

    /** The same for a counter that may not have counted yet. */
    public double total(String name, String... labels) {
        return matching(name, labels).reduce(0.0, Double::sum);
    }

    /** The total of the resources that requests have acquired and not released. Zero when the service is idle. */
    public double held() {
        return lent().values().stream().mapToDouble(Double::doubleValue).sum();
    }

    public Map<String, Double> lent() {
        Map<String, Double> lent = new TreeMap<>();
        Stream.of("requests_active", "streams_active", "bodies_held_bytes", "pool_running", "pool_waiting")
                .forEach(name -> lent.put(name, sum("ballast_" + name)));
        lent.put("connections", sum("reactor_netty_connection_provider_active_connections"));
        lent.put(
                "permits",
                sum("resilience4j_bulkhead_max_allowed_concurrent_calls")
                        - sum("resilience4j_bulkhead_available_concurrent_calls"));
        return lent;
    }

    public int seriesCount(String name, String... labels) {
        return (int) matching(name, labels).count();
    }

    public int seriesCount() {
        return values.size();
    }

    private Stream<Double> matching(String name, String... labels) {
        return values.entrySet().stream()
                .filter(series ->
                        series.getKey().equals(name) || series.getKey().startsWith(name + "{"))
                .filter(series -> Stream.of(labels).allMatch(label -> hasLabel(series.getKey(), label)))
                .map(Map.Entry::getValue);
    }

    private static boolean hasLabel(String series, String label) {
        String quoted = label.replaceFirst("=", "=\"") + "\"";
        return series.contains("{" + quoted) || series.contains("," + quoted);
    }
}
