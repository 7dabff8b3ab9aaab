package dev.engram4j.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * Runs one turn on a throwaway memory. A JVM's first turn loads classes, the grammar and the
 * weights, and on a small machine that alone would make a real turn miss its deadline.
 */
final class WarmUp {
  private static final MemoryScope USER = MemoryScope.user("rehearsal");

  @GuardedBy("WarmUp.class")
  private static boolean done;

  private WarmUp() {}

  static synchronized void once() {
    if (done) {
      return;
    }
    // Set first, because the warm-up itself asks for a chat and would otherwise recurse.
    done = true;
    EngramBuilder builder = Engram.builder().inMemory().embedder(new Flat());
    try (Engine memory = (Engine) builder.turnDeadline(Duration.ofMinutes(1)).build()) {
      rehearse(memory.chat(), "first", "Yesterday I moved to Lisbon with my dog Rex.");
      // So many make a checkpoint.
      memory.record(
          USER, Collections.nCopies(Segments.Pace.DEFAULT.items(), EpisodeDraft.assistant("Yes.")));
      memory.flush();
      memory.owners().evict(USER);
      var unused = memory.owners().of(USER).glimpse(USER);
      rehearse(memory.chat(), "second", "Who moved to Lisbon this week?");
    }
  }

  private static void rehearse(Chat chat, String conversation, String words) {
    MemoryScope scope = USER.conversation(conversation);
    ChatTurn turn =
        chat.openTurn(scope, conversation, "rehearsal", Query.of(words), WindowLimit.defaults());
    turn.userSaid(words, null);
    turn.begin(Set.of());
    turn.complete("", List.of(WindowMessage.of(WindowMessage.Type.USER, words)));
  }

  /** Stands in for the real embedder, whose calls may cost money. */
  private static final class Flat implements Embedder {
    @Override
    public boolean isInProcess() {
      return true;
    }

    @Override
    public String id() {
      return "rehearsal";
    }

    @Override
    public List<Embedding> embed(List<String> texts) {
      return texts.stream()
          .map(text -> List.of(Embedding.Span.of(0, text.length(), new float[] {1, 0})))
          .map(spans -> Embedding.of(spans, spans))
          .toList();
    }
  }
}
