package dev.engram4j.langchain4j;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.chat.CompletedTurn;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The questions that a {@link WindowStore} has seen and not yet seen answered. By the time of the
 * answer a question may have left the window, or another tab's may have taken its place. A store is
 * never told that a turn failed, so these are bounded in number, size and age.
 */
final class OpenTurns {
  private static final int PER_CONVERSATION = 8;
  private static final int OVERHEAD_CHARS = 200;
  private static final long MAX_CHARS = 16_000_000;

  /** A user's own words. */
  record Question(String words, @Nullable String speaker) {
    static Question of(UserMessage message) {
      return new Question(
          CompletedTurn.clip(Blocks.ownWords(Messages.text(message))), message.name());
    }
  }

  private record Open(long thread, Question question) {
    int weight() {
      return OVERHEAD_CHARS + question.words().length();
    }
  }

  private final Cache<MemoryScope, List<Open>> open =
      Caffeine.newBuilder()
          .expireAfterAccess(Duration.ofHours(1))
          .maximumWeight(MAX_CHARS)
          .<MemoryScope, List<Open>>weigher(
              (scope, turns) -> turns.stream().mapToInt(Open::weight).sum())
          .build();

  boolean any(MemoryScope scope) {
    return open.getIfPresent(scope) != null;
  }

  /** Notes a window that does not end in an answer. */
  void saved(MemoryScope scope, long thread, List<ChatMessage> window) {
    if (window.isEmpty() || window.get(window.size() - 1) instanceof SystemMessage) {
      return;
    }
    if (window.get(window.size() - 1) instanceof UserMessage || !any(scope)) {
      Question question =
          Messages.lastQuestion(window).map(Question::of).orElse(new Question("", null));
      open.asMap().merge(scope, List.of(new Open(thread, question)), OpenTurns::join);
    }
  }

  /** Takes this thread's question or, since a stream ends on another thread, the latest. */
  Optional<Question> close(MemoryScope scope, long thread) {
    AtomicReference<@Nullable Question> closed = new AtomicReference<>();
    open.asMap()
        .computeIfPresent(
            scope,
            (key, turns) -> {
              List<Open> rest = new ArrayList<>(turns);
              Open turn =
                  turns.stream()
                      .filter(candidate -> candidate.thread() == thread)
                      .findFirst()
                      .orElse(turns.get(turns.size() - 1));
              rest.remove(turn);
              closed.set(turn.question());
              return rest.isEmpty() ? null : rest;
            });
    return Optional.ofNullable(closed.get());
  }

  void abandon(MemoryScope scope) {
    open.invalidate(scope);
  }

  /** A question takes the place of its thread's last one and of its own failed tries. */
  private static List<Open> join(List<Open> earlier, List<Open> added) {
    List<Open> turns = new ArrayList<>(earlier);
    turns.removeIf(
        turn ->
            turn.thread() == added.get(0).thread()
                || turn.question().equals(added.get(0).question()));
    turns.addAll(added);
    return List.copyOf(turns.subList(Math.max(0, turns.size() - PER_CONVERSATION), turns.size()));
  }
}
