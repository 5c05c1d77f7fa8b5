package ballast.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ballast.internal.settings.ThreadSettings;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.mock.env.MockEnvironment;

class ThreadSizesTest {

    private static final ThreadSettings UNSET = new Binder().bindOrCreate("none", ThreadSettings.class);

    @Test
    void sizesFollowTheCpus() {
        assertThat(ThreadSizes.of(UNSET, new MockEnvironment(), 3)).isEqualTo(new ThreadSizes(3, 200, 500, 3, 768));
    }

    @Test
    void reactorsFlagsAreHonoured() {
        MockEnvironment flags = new MockEnvironment()
                .withProperty("reactor.netty.ioWorkerCount", "32")
                .withProperty("reactor.schedulers.defaultPoolSize", "4")
                .withProperty("reactor.schedulers.defaultBoundedElasticSize", "100")
                .withProperty("reactor.schedulers.defaultBoundedElasticQueueSize", "50");
        assertThat(ThreadSizes.of(UNSET, flags, 3)).isEqualTo(new ThreadSizes(32, 100, 5000, 4, 1024));
    }

    @Test
    void aFlagThatContradictsASettingIsRefused() {
        MockEnvironment both = new MockEnvironment()
                .withProperty("reactor.netty.ioWorkerCount", "32")
                .withProperty("own.loops", "2");
        ThreadSettings settings = Binder.get(both).bindOrCreate("own", ThreadSettings.class);
        assertThatThrownBy(() -> ThreadSizes.of(settings, both, 3)).hasMessageContaining("ballast.threads.loops is 2");
    }
}
