package dev.engram4j.testing;

import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Plays turns as an adapter does, through the public seam. */
public final class Turns {
  /** The source of a turn's episodes is this and the turn's id. */
  public static final String SOURCE = "test:";

  /**
   * The deadline of a test that blocks some part until the turn has gone on without it. A slow
   * machine may miss it with nothing blocked, so the test repeats any turn that must have memory.
   */
  public static final Duration SHORT_DEADLINE = Duration.ofMillis(500);

  /** A turn that has read its owner, and the window that it got. */
  public record Begun(ChatTurn turn, List<WindowMessage> window) {
    public Optional<Recollection> recollection() {
      return turn.recollection();
    }
  }

  private Turns() {}

  public static ChatTurn open(
      Chat chat, MemoryScope scope, String id, Query query, int windowSize) {
    return chat.openTurn(
        scope, id, SOURCE + id, query, WindowLimit.defaults().messages(windowSize));
  }

  public static Begun begin(Chat chat, MemoryScope scope, Query query) {
    return begin(open(chat, scope, UUID.randomUUID().toString(), query, Integer.MAX_VALUE));
  }

  public static Begun begin(ChatTurn turn) {
    return new Begun(turn, turn.begin(Set.of()));
  }

  /** Stores a question and its answer, as episodes and in the window, without recalling first. */
  public static Optional<Turn> complete(
      Chat chat, MemoryScope scope, String id, String question, String answer, int windowSize) {
    ChatTurn turn = open(chat, scope, id, Query.of(""), windowSize);
    turn.userSaid(question, null);
    return turn.complete(
        answer, List.of(WindowMessage.of(USER, question), WindowMessage.of(ASSISTANT, answer)));
  }

  /** Opens a turn whose conversation is also held by another owner's window. */
  public static ChatTurn linked(Chat chat, MemoryScope scope, String id, MemoryScope window) {
    ChatTurn turn = open(chat, scope, id, Query.of(""), 20);
    turn.linkWindow(window);
    return turn;
  }

  /** Stores a message of a conversation whose window is another owner's. */
  public static void sayLinked(
      Chat chat, MemoryScope scope, String id, String words, MemoryScope window) {
    ChatTurn turn = linked(chat, scope, id, window);
    turn.userSaid(words, null);
    turn.complete("", List.of());
  }
}
