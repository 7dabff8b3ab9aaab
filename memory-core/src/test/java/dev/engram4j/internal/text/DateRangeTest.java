package dev.engram4j.internal.text;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DateRangeTest {
  private static final LocalDate THURSDAY = LocalDate.of(2025, 8, 7);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          on 2025-07-25/26                  | 2025-07-25 2025-07-26
          2025-07-25/2025-08-02             | 2025-07-25 2025-08-02
          on 25-26 July                     | 2025-07-25 2025-07-26
          between July 24 and July 27       | 2025-07-24 2025-07-27
          between July 24 and 27            | 2025-07-24 2025-07-27
          from 2025-07-24 to 2025-07-27     | 2025-07-24 2025-07-27
          since July 20                     | 2025-07-20 2025-08-07
          since the 20th of July            | 2025-07-20 2025-08-07
          since March                       | 2025-03-01 2025-08-07
          since Monday                      | 2025-08-04 2025-08-07
          from March to May                 | 2025-03-01 2025-05-31
          from August 1 to August 10        | 2025-08-01 2025-08-10
          from December 30 to January 2     | 2024-12-30 2025-01-02
          from 3 May to 9 June 2023         | 2023-05-03 2023-06-09
          from Monday to Friday             | 2025-08-04 2025-08-08
          on July 4 and July 20             | 2025-07-04 2025-07-04, 2025-07-20 2025-07-20
          on July 4 and 12 friends came     | 2025-07-04 2025-07-04
          """)
  void aRangeIsOnePhrase(String text, String days) {
    assertThat(
            Dates.in("It was " + text, THURSDAY).stream()
                .map(found -> found.first() + " " + found.last())
                .collect(joining(", ")))
        .isEqualTo(days);
  }
}
