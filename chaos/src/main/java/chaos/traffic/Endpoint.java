package chaos.traffic;

import ballast.testing.stubs.Sample;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;

/** A loopback port that speaks the API: an instance or a balancer. Its calls carry the token {@code demo}. */
public class Endpoint {

    private final int port;

    public Endpoint(int port) {
        this.port = port;
    }

    public int port() {
        return port;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public Call anonymous(String path) {
        return new Call("GET", url() + path, Map.of(), "");
    }

    public Call get(String path) {
        return anonymous(path).token("demo").header("Accept", "application/json");
    }

    /** A route of the team's. An endless one is hung up on soon after its first heartbeat is due. */
    public Call call(Sample route) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.put("Authorization", "Bearer demo");
        headers.putAll(route.allHeaders());
        Call call = new Call(route.method(), url() + route.path(), headers, route.text());
        return route.ends() ? call : call.within(Duration.ofMillis(1300));
    }

    public Call post(String path, String json) {
        return write("POST", path, json);
    }

    public Call put(String path, String json) {
        return write("PUT", path, json);
    }

    private Call write(String method, String path, String json) {
        return new Call(method, url() + path, get(path).headers(), json).header("Content-Type", "application/json");
    }
}
