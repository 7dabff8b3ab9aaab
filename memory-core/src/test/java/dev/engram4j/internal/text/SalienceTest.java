package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Role;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SalienceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          USER        | Thanks!                                | message    | 0.2
          USER        | How do I sort a list in Java?          | message    | 0.3
          USER        | Have we decided on the database?       | message    | 0.3
          USER        | We decided on Postgres. Any objection? | decision   | 0.6
          USER        | I’d rather have dark mode.             | preference | 0.5
          USER        | Sorry, I meant Thursday.               | correction | 0.7
          USER        | I'm allergic to nuts, what can I cook? | message    | 0.8
          ASSISTANT   | I prefer tabs, if you ask me.          | message    | 0.3
          TOOL        | The booking failed: no seats.          | outcome    | 0.3
          APPLICATION | The order was shipped.                 | event      | 0.4
          """)
  void kindAndImportanceFollowFromWhatIsAsserted(
      Role role, String text, String kind, double importance) {
    assertThat(Salience.of(role, text).kind().name()).isEqualTo(kind);
    assertThat(Salience.of(role, text).importance()).isEqualTo(importance);
  }
}
