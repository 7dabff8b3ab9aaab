package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.time.LocalDate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatesTest {
  private static final LocalDate THURSDAY = LocalDate.of(2025, 6, 12);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          on 2024-02-29             | 2024-02-29 | 2024-02-29
          2024年3月5日              | 2024-03-05 | 2024-03-05
          on 31 July, 2023          | 2023-07-31 | 2023-07-31
          on March 3rd              | 2025-03-03 | 2025-03-03
          the 1st of December       | 2024-12-01 | 2024-12-01
          in May                    | 2025-05-01 | 2025-05-31
          IN APRIL                  | 2025-04-01 | 2025-04-30
          the December decision     | 2024-12-01 | 2024-12-31
          last June                 | 2024-06-01 | 2024-06-30
          in May 2022               | 2022-05-01 | 2022-05-31
          in March last year        | 2024-03-01 | 2024-03-31
          during 2021               | 2021-01-01 | 2021-12-31
          last summer               | 2024-06-01 | 2024-08-31
          yesterday                 | 2025-06-11 | 2025-06-11
          the day before yesterday  | 2025-06-10 | 2025-06-10
          this morning              | 2025-06-12 | 2025-06-12
          last Tuesday              | 2025-06-10 | 2025-06-10
          last Thursday             | 2025-06-05 | 2025-06-05
          10 days ago               | 2025-06-02 | 2025-06-02
          three weeks ago           | 2025-05-19 | 2025-05-25
          a few days ago            | 2025-06-07 | 2025-06-11
          last week                 | 2025-06-02 | 2025-06-08
          last weekend              | 2025-06-07 | 2025-06-08
          last month                | 2025-05-01 | 2025-05-31
          in the last month         | 2025-05-12 | 2025-06-12
          over the past two weeks   | 2025-05-29 | 2025-06-12
          last 3 days               | 2025-06-09 | 2025-06-12
          """)
  void aPhraseNamesItsDays(String phrase, LocalDate first, LocalDate last) {
    assertThat(Dates.in("It was " + phrase, THURSDAY))
        .extracting(NamedDays::first, NamedDays::last)
        .containsExactly(tuple(first, last));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          next Friday                   | 2025-06-13
          the day after tomorrow        | 2025-06-14
          The plumber is due on Monday  | 2025-06-16
          The plumber came on Monday    | 2025-06-09
          It was moved to Monday        | 2025-06-09 2025-06-16
          Dentist on 3 July             | 2024-07-03 2025-07-03
          We will fly on 3 July         | 2025-07-03
          """)
  void theTenseSaysWhetherTheLastOrTheNextIsMeant(String text, String days) {
    assertThat(Dates.in(text, THURSDAY))
        .extracting(named -> named.first().toString())
        .containsExactly(days.split(" "));
  }

  @ParameterizedTest
  @ValueSource(strings = {"May I ask?", "they march on", "2024-13-45", "port 2024", "marathon"})
  void otherPhrasesNameNone(String phrase) {
    assertThat(Dates.in(phrase, THURSDAY)).isEmpty();
  }
}
