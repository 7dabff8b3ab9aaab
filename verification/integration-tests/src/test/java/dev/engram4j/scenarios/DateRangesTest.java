package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.EpisodeDraft;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A question names a range of days. It is asked on 12 June 2025. */
class DateRangesTest extends RecallFixture {
  private static final String BOILER = "The boiler was serviced and the valve replaced.";
  private static final String SOFA = "We picked up the new sofa from the depot.";
  private static final String ROOFER = "The roofer quoted 900 for the gutters.";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "What happened on 2025-05-25/26?",
        "What happened on 25-26 May?",
        "What did we talk about between May 24 and May 27?",
        "What did we talk about from 2025-05-24 to 2025-05-27?",
        "What have we talked about since May 20?",
        "What happened May 24–27, 2025?",
        "What did we discuss between the 24th and the 27th of May?",
        "What did I say from 20 May until 2 June?",
        "What have I told you since last month?"
      })
  void aRangeFindsEveryDayInIt(String question) {
    record("2025-03-09", "The staging gateway listens on port 2024.");
    record("2025-04-20", ROOFER);
    record("2025-05-25", BOILER);
    record("2025-05-26", SOFA);

    assertThat(texts(recall(question))).contains(BOILER, SOFA).doesNotContain(ROOFER);
  }

  private void record(String day, String text) {
    memory.record(
        ANN.conversation(day), EpisodeDraft.user(text).time(Instant.parse(day + "T10:00:00Z")));
  }
}
