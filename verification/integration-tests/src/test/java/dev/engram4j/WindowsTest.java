package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.Turns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WindowsTest extends OnSqlite {
  private static final MemoryScope CHAT = ANN.conversation("chat");

  @Test
  void thirtyTurnsThroughAWindowOfSixMakeEachMessageAnEpisodeOnce() {
    List<String> said = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      String question = i % 10 == 3 ? "yes" : "question " + i;
      chat(CHAT, question, "answer " + i, 6);
      Collections.addAll(said, question, "answer " + i);
    }
    assertThat(window(CHAT)).isEqualTo(said.subList(54, 60));

    windows().clear(CHAT);
    restart();

    assertThat(window(CHAT)).isEmpty();
    assertThat(texts(ANN)).isEqualTo(said);
  }

  @Test
  void anySequenceOfWholeWindowSavesReadsBackAndLeavesNoUnusedBlob() {
    Random random = new Random(7);
    Windows reader = open(same -> same).chat().windows();
    List<WindowMessage> window = new ArrayList<>();
    for (int step = 0; step < 150; step++) {
      if (random.nextInt(5) < 3 || window.isEmpty()) {
        window.add(
            random.nextInt(window.size() + 1),
            WindowMessage.of(
                List.of(WindowMessage.Type.values()).get(random.nextInt(4)),
                random.nextBoolean() ? null : "t" + random.nextInt(3),
                List.of("c" + random.nextInt(2)),
                random.nextBoolean() ? null : "{}"));
      } else {
        window.remove(random.nextInt(window.size()));
      }
      windows().replace(CHAT, window);
      assertThat(reader.read(CHAT)).isEqualTo(window);
    }
    restart();

    assertThat(windows().read(CHAT)).isEqualTo(window);
    assertThat(Internals.storeOf(memory).blobKeys(Names.journal(ANN))).hasSameSizeAs(window);
    assertThat(windows().all()).containsExactly(CHAT);
  }

  @Test
  void theBlockLeavesOutWhatTheWindowHolds() {
    chat(CHAT, "The spare key is under the flowerpot", "Noted", 2);
    Query query = Query.of("Where is the spare key?");
    Chat chat = memory.chat();

    assertThat(Turns.begin(chat, CHAT, query).recollection().orElseThrow().episodes()).isEmpty();
    chat(CHAT, "Something else", "Fine", 2);
    assertThat(Turns.begin(chat, CHAT, query).recollection().orElseThrow().asPrompt())
        .contains("flowerpot");
  }

  private Windows windows() {
    return memory.chat().windows();
  }
}
