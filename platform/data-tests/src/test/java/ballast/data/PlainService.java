package ballast.data;

import ballast.testing.TestService;
import ballast.testing.stubs.Directory;
import ballast.testing.stubs.Identity;
import ballast.testing.stubs.Stubs;
import java.util.List;
import java.util.Map;

/** A plain Boot service that has only added the starter. */
final class PlainService extends TestService {

    PlainService(Class<?> application, String... settings) {
        super(application, settings);
    }

    @Override
    protected Stubs startStubs(Identity identity) {
        Directory directory = Directory.start();
        return new Stubs(Map.of("directory", directory), List.of("ballast.upstreams.directory.url=" + directory.url()));
    }
}
