package dev.engram4j.cli.internal.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.ZoneId;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  private final Times times = new Times(ZoneOffset.UTC, null);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-03-14T18:05:00Z",
        "2025-03-14t18:05:00.000z",
        "2025-03-14 18:05",
        "2025-03-14 18:05:00+00",
        "2025-03-14 18:05:00 UTC",
        "2025-03-15T03:05:00+0900",
        "2025-03-14 23:35 GMT+5:30",
        "2025-03-14T19:05+01:00[Europe/Paris]",
        "2025-03-14 14:05 America/New_York",
        "20250314T180500Z",
        "2025/3/14 18:05",
        "14.03.2025 18:05",
        "14/03/25 18:05",
        "3/14/2025 6:05 PM",
        "March 14th, 2025 at 6:05\u202fp.m.",
        "14-MAR-25 18:05:00",
        "Fri, 14 Mar 2025 18:05:00 GMT",
        "Fri Mar 14 18:05:00 UTC 2025",
        "Fri Mar 14 2025 19:05:00 GMT+0100 (Central European Standard Time)",
        "1741975500",
        "1741975500.0",
        "1.7419755E+9",
        "1741975500000",
        "1741975500000000"
      })
  void everySpellingOfOneMomentReadsAsThatMoment(String spelling) {
    assertThat(times.parse(spelling).toInstant()).hasToString("2025-03-14T18:05:00Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "01/02/2025",
        "2025-02-30",
        "2025-03-14 25:00",
        "2025-03-14 18:05 CST",
        "March 2025",
        "45730.75",
        "18:05",
        "yesterday",
        "12025-03-14"
      })
  void whatIsUnclearIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> times.parse(text))
        .withMessageContaining(text);
  }

  @Test
  void aTimeKeepsItsOwnOffsetAndOtherwiseTakesTheDefaultZone() {
    var inTokyo = new Times(ZoneId.of("Asia/Tokyo"), Times.DateOrder.MDY);

    assertThat(inTokyo.parse("01/02/2025")).hasToString("2025-01-02T00:00+09:00[Asia/Tokyo]");
    assertThat(inTokyo.parse("2025-01-02T00:00Z"))
        .hasToString("2025-01-02T09:00+09:00[Asia/Tokyo]");
    assertThat(inTokyo.parse("2025-01-02T00:00-08:00")).hasToString("2025-01-02T00:00-08:00");
  }
}
