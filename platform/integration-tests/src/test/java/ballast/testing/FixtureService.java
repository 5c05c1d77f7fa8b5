package ballast.testing;

import ballast.testing.stubs.Directory;
import ballast.testing.stubs.Identity;
import ballast.testing.stubs.Stubs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Map;

/** A service for Ballast's own tests, which nothing in the team's routes.yml or application.yml reaches. */
public final class FixtureService extends TestService {
    public FixtureService(Class<?> application, String... settings) {
        super(application, settings);
    }

    @Override
    protected Stubs startStubs(Identity identity) {
        Directory directory = Directory.start();
        return new Stubs(
                Map.of("directory", directory),
                List.of("spring.config.name=fixture", "DIRECTORY_URL=" + directory.url()));
    }

    @Override
    @CanIgnoreReturnValue
    public FixtureService start() {
        super.start();
        return this;
    }

    public Directory directory() {
        return (Directory) upstream("directory");
    }
}
