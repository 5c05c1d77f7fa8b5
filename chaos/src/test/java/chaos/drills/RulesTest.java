package chaos.drills;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import ballast.testing.stubs.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RulesTest {

    private static final Path ROOT = Path.of("..");
    private static final Path TESTS = ROOT.resolve("ops/prometheus/alerts.test.yml");

    @Test
    void promtoolAcceptsTheRulesAndTheirTestsPass() {
        String config = promtool("check", "config", TESTS.resolveSibling("prometheus.yml"));
        assertTrue(config.contains("rules found") && !config.contains("FAILED"), config);
        String tests = promtool("test", "rules", TESTS);
        assertTrue(tests.contains("SUCCESS"), tests);
    }

    @Test
    void theirTestsNoticeAChangedThreshold(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("alerts.yml"), Rules.in(ROOT).text().replace("> 0", "> 1"));
        String tests = promtool("test", "rules", Files.copy(TESTS, folder.resolve("tests.yml")));
        assertTrue(tests.contains("FAILED") && tests.contains("exp:"), tests);
    }

    @Test
    void everyAlertHasARunbookADrillAndATest() throws IOException {
        assertFalse(Rules.in(ROOT).runbooks().isEmpty());
        assertEquals(List.of(), gaps(Rules.in(ROOT)));
    }

    @Test
    void anAlertWithoutThemIsFound() throws IOException {
        assertEquals(
                List.of("Bare has no runbook", "Bare has no drill", "Bare has no test", "PoolFull has no runbook"),
                gaps(new Rules("- alert: Bare\n- alert: PoolFull\n  runbook_url: runbooks/gone.md\n")));
    }

    @Test
    void drillsShortenEveryDurationAndNothingElse() throws IOException {
        assertEquals(
                "ratio5m and rate(a[21s] offset 5s) > 5\nfor: 4s",
                new Rules("ratio5m and rate(a[6h] offset 5m) > 5\nfor: 2m").shortened());
        assertFalse(Rules.in(ROOT).shortened().matches("(?s).*\\b\\d+[mhdw]\\b.*"));
    }

    private static List<String> gaps(Rules rules) throws IOException {
        List<String> gaps = new ArrayList<>();
        for (Map.Entry<String, String> entry : rules.runbooks().entrySet()) {
            String alert = entry.getKey();
            Path page = ROOT.resolve(entry.getValue());
            if (!Files.isRegularFile(page)
                    || Runbook.parse(Files.readString(page)).steps().isEmpty()) {
                gaps.add(alert + " has no runbook");
            }
            if (Drill.class.getResource(alert + ".class") == null) {
                gaps.add(alert + " has no drill");
            }
            if (!Files.readString(TESTS).contains("alertname=\"" + alert + "\"")) {
                gaps.add(alert + " has no test");
            }
        }
        return gaps;
    }

    private static String promtool(String verb, String noun, Path file) {
        return Child.output(List.of("promtool", verb, noun, file.toString()), Duration.ofMinutes(1));
    }
}
