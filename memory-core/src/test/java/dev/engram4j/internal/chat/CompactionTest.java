package dev.engram4j.internal.chat;

import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.SYSTEM;
import static dev.engram4j.spi.chat.WindowMessage.Type.TOOL;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.internal.chat.Compaction.Kept;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CompactionTest {
  private static final WindowLimit LIMIT = WindowLimit.defaults().tokens(4_000);
  private static final int BLOCK_TOKENS = 300;

  private final List<PromptMessage> messages =
      new ArrayList<>(List.of(PromptMessage.of(SYSTEM, "Be brief.")));

  private static int tokens(String text) {
    return text.length() / 4;
  }

  private List<Kept> fit(WindowLimit limit) {
    return Compaction.fit(messages, limit, BLOCK_TOKENS, CompactionTest::tokens, call -> false);
  }

  private void addRound(String... results) {
    List<String> tools = Collections.nCopies(results.length, "read");
    messages.add(new PromptMessage(ASSISTANT, "read {}", tools, List.of()));
    for (String result : results) {
      messages.add(new PromptMessage(TOOL, "", List.of(), List.of(result)));
    }
  }

  @Test
  void everyRequestOfAnyConversationFitsIsWellFormedAndHoldsTheLastingTurns() {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      messages.subList(1, messages.size()).clear();
      for (int turn = 0; turn < 12; turn++) {
        int lasting = Compaction.lastingFrom(stored(), LIMIT, CompactionTest::tokens);
        messages.add(PromptMessage.of(USER, "u".repeat(random.nextInt(1_500))));
        assertSound(lasting);
        for (int round = random.nextInt(4) == 0 ? random.nextInt(40) : 0; round > 0; round--) {
          addRound(
              IntStream.rangeClosed(0, random.nextInt(3))
                  .mapToObj(i -> "r".repeat(random.nextInt(random.nextInt(9) == 0 ? 60_000 : 900)))
                  .toArray(String[]::new));
          assertSound(lasting);
        }
        messages.add(PromptMessage.of(ASSISTANT, "a".repeat(random.nextInt(1_500))));
      }
    }
  }

  private List<WindowMessage> stored() {
    return messages.stream()
        .map(one -> WindowMessage.of(one.type(), one.text(), one.calledTools(), null))
        .toList();
  }

  private void assertSound(int lasting) {
    List<Kept> kept = fit(LIMIT);
    StringBuilder roles = new StringBuilder();
    int size = BLOCK_TOKENS;
    for (Kept one : kept) {
      PromptMessage message = messages.get(one.index());
      int calls = message.calledTools().size();
      roles.append(calls > 0 ? String.valueOf(calls) : message.type().name().substring(0, 1));
      size += tokens(message.text()) + tokens(String.join("", one.results()));
    }
    assertThat(size).isLessThanOrEqualTo(LIMIT.tokens());
    assertThat(roles).matches("S(U(1T|2TT|3TTT)*A)*U(1T|2TT|3TTT)*");
    assertThat(kept.stream().map(Kept::index))
        .contains(messages.size() - 1)
        .containsAll(
            IntStream.range(lasting, messages.size())
                .filter(at -> !messages.get(at).isOfRound())
                .boxed()
                .toList());
  }

  @Test
  void mostRequestsOfALoopExtendTheOneBeforeEvenOnceRoundsAreDropped() {
    messages.add(PromptMessage.of(USER, "Read it all."));
    List<String> before = List.of();
    int edits = 0;
    for (int round = 0; round < 200; round++) {
      addRound(round + "r".repeat(600));
      List<String> request = texts(fit(LIMIT));
      edits += Collections.indexOfSubList(request, before) == 0 ? 0 : 1;
      before = request;
    }

    assertThat(before.get(3)).contains("earlier tool calls are not shown");
    assertThat(edits).isBetween(1, 200 / 5);
  }

  private static List<String> texts(List<Kept> kept) {
    return kept.stream().map(one -> one.index() + " " + one.results()).toList();
  }

  @Test
  void aResultTooLargeForTheWindowIsCutWithoutItsSmallNeighbourAndCanBeReadInPages() {
    String dump = "🛶 row ".repeat(9_000) + "THE END";
    messages.add(PromptMessage.of(USER, "Dump it."));
    addRound(dump, "s".repeat(2_000));
    List<Kept> kept = fit(LIMIT);
    assertThat(kept.get(3).results().get(0)).hasSizeBetween(10_000, 14_000).contains("THE END");
    assertThat(kept.get(4).results().get(0)).hasSize(2_000);

    StringBuilder read = new StringBuilder();
    Matcher next = Pattern.compile("result:[\\w@]+").matcher(kept.get(3).results().get(0));
    while (next.find()) {
      String page = ResultStubs.expand(next.group(), () -> Stream.of("x", dump)).orElseThrow();
      read.append(page.replaceFirst("\n\\[To read on.*", ""));
      next.reset(page);
    }
    assertThat(read).hasToString(dump);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ResultStubs.expand("result:abc123", Stream::empty))
        .withMessageContaining("no longer in the window");
  }

  @Test
  void whereANumberOfMessagesIsPromisedOnlyToolResultsGiveWay() {
    for (int turn = 0; turn < 10; turn++) {
      messages.add(PromptMessage.of(USER, "u".repeat(40_000)));
      addRound("r".repeat(20_000));
    }

    List<Kept> kept = fit(WindowLimit.defaults().messages(100));
    assertThat(kept).hasSameSizeAs(messages);
    assertThat(kept.get(3).results().get(0)).contains("Shortened");
    assertThat(kept.get(kept.size() - 4).results().get(0)).hasSize(20_000);
  }
}
