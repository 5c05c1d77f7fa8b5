package ballast.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UploadTimeTest {

    private final UploadTime upload = new UploadTime();

    @Test
    void anUploadThatIsStillUnderWayCountsUpToNow() {
        assertThat(upload.until(5)).isZero();
        upload.setUnderWay(true, 10);
        upload.setUnderWay(true, 20);
        assertThat(upload.until(35)).isEqualTo(25);
    }

    @Test
    void theTimeBetweenUploadsAndAfterThemDoesNotCount() {
        upload.setUnderWay(true, 0);
        upload.setUnderWay(false, 10);
        upload.setUnderWay(false, 20);
        upload.setUnderWay(true, 30);
        upload.setUnderWay(false, 35);
        assertThat(upload.until(100)).isEqualTo(15);
    }
}
