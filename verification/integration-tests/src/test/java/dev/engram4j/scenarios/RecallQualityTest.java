package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.internal.support.Resources;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds a floor under each figure of a small set in everyday wording, which no fit has seen. */
class RecallQualityTest {
  private static final List<String[]> LINES =
      Resources.lines(RecallQualityTest.class, "/everyday-use.tsv").stream()
          .map(line -> line.split("\t", -1))
          .toList();
  private static final Engram MEMORY = RecallFixture.builder().build();

  @BeforeAll
  static void tell() {
    List<String[]> said = all("said");
    for (int i = 0; i < said.size(); i++) {
      MEMORY.record(
          RecallFixture.ANN.conversation("c" + i),
          RecallFixture.said(2 * (said.size() - i), said.get(i)[1]));
    }
    MEMORY.flush();
  }

  @AfterAll
  static void close() {
    MEMORY.close();
  }

  @Test
  void threeInFourRequestsGetWhatTheyNeedInTheDefaultBlock() {
    assertShare("request", 0.75, line -> recall(Query.of(line[1])).asPrompt().contains(line[2]));
  }

  /**
   * Most of this user's statements fit the default block, so only a tight one tests the ranking.
   */
  @Test
  void overHalfOfTheRequestsFindWhatTheyNeedAmongTheirFiveBestStatements() {
    RecallProfile five = RecallProfile.chatbot().statements(5).limit(0);
    assertShare(
        "request",
        0.54,
        line ->
            recall(Query.of(line[1]).profile(five)).statements().stream()
                .anyMatch(hit -> hit.passage().contains(line[2])));
  }

  @Test
  void nineInTenQuestionsAboutThePastAreAnsweredByTheDefaultBlock() {
    assertShare("question", 0.9, line -> recall(Query.of(line[1])).asPrompt().contains(line[2]));
  }

  @Test
  void fourInFiveQuestionsAboutThePastBringAtMostFiveStatements() {
    assertShare("question", 0.8, line -> recall(Query.of(line[1])).statements().size() <= 5);
  }

  @Test
  void nineInTenImpersonalMessagesBringNothing() {
    assertShare("impersonal", 0.9, line -> recall(Query.of(line[1])).isEmpty());
  }

  private static void assertShare(String kind, double least, Predicate<String[]> passes) {
    List<String> missed = all(kind).stream().filter(passes.negate()).map(line -> line[1]).toList();

    assertThat(1 - (double) missed.size() / all(kind).size())
        .as("The share of %d, after missing %s", all(kind).size(), missed)
        .isGreaterThanOrEqualTo(least - 1e-9);
  }

  private static Recollection recall(Query query) {
    return MEMORY.recall(RecallFixture.TODAY, query.uncounted());
  }

  private static List<String[]> all(String kind) {
    return LINES.stream().filter(line -> line[0].equals(kind)).toList();
  }
}
