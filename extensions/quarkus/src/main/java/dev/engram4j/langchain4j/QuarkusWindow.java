package dev.engram4j.langchain4j;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.MemoryScope;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The chat memory that one instance of a Quarkus service keeps for one id.
 *
 * <p>A plain call ends with one {@link #set} of all its messages. A stream calls {@code set} when
 * it has its question, and then {@link #add} for each reply and tool result, on any thread. Those
 * wait here until the answer comes. Quarkus tells nobody of a stream that is cancelled, so its
 * user's words are stored when the service's scope ends or the next stream starts.
 */
final class QuarkusWindow implements ChatMemory {
  private final Object id;
  private final QuarkusTurns turns;

  /** The messages of the stream under way; empty if there is none. */
  @GuardedBy("this")
  private final List<ChatMessage> stream = new ArrayList<>();

  /** That stream's turn, unless it is nobody's. */
  @GuardedBy("this")
  private Optional<QuarkusCall> streamTurn = Optional.empty();

  @GuardedBy("this")
  private boolean hasStreamed;

  @GuardedBy("this")
  private Optional<MemoryScope> streamOwner = Optional.empty();

  /** The thread that has just added a tool's result, and so reads the stream's messages next. */
  @GuardedBy("this")
  private @Nullable Thread inToolRound;

  QuarkusWindow(Object id, QuarkusTurns turns) {
    this.id = id;
    this.turns = turns;
  }

  @Override
  public Object id() {
    return id;
  }

  @Override
  public List<ChatMessage> messages() {
    synchronized (this) {
      if (Thread.currentThread().equals(inToolRound)) {
        inToolRound = null;
        return new ArrayList<>(stream);
      }
    }
    return turns.history(id);
  }

  @Override
  public void set(Iterable<ChatMessage> messages) {
    List<ChatMessage> call = new ArrayList<>();
    messages.forEach(call::add);
    Optional<QuarkusCall> turn = turns.turnOf(id, call);
    if (!call.isEmpty() && call.get(call.size() - 1) instanceof UserMessage) {
      startStream(turn, call);
    } else {
      turn.ifPresent(open -> open.complete(call));
    }
  }

  @Override
  public void add(ChatMessage message) {
    if (!(message instanceof AiMessage || message instanceof ToolExecutionResultMessage)) {
      throw new IllegalStateException(
          "QuarkusMemory takes whole turns, so it needs the default chat memory flush strategy,"
              + " DEFERRED. To edit a window, use LongTermMemory.chatMemoryStore.");
    }
    continueStream(message).ifPresent(call -> call.add(message));
  }

  /** Leaves the stored window alone: Quarkus calls this whenever the service's scope ends. */
  @Override
  public synchronized void clear() {
    streamTurn.ifPresent(QuarkusCall::abandon);
    stream.clear();
    streamTurn = Optional.empty();
    inToolRound = null;
  }

  private synchronized void startStream(Optional<QuarkusCall> turn, List<ChatMessage> call) {
    Optional<MemoryScope> owner = turn.map(open -> open.turn().scope());
    if (hasStreamed) {
      QuarkusTurns.requireOneOwner(streamOwner, owner);
    }
    hasStreamed = true;
    streamOwner = owner;
    clear();
    // Outside a request, all callers without an id share this window, so it keeps nothing of them.
    if (turn.isPresent() || MemoryIds.isOfRequest(id)) {
      stream.addAll(call);
      streamTurn = turn;
      turn.ifPresent(open -> open.startStream(call));
    }
  }

  private synchronized Optional<QuarkusCall> continueStream(ChatMessage message) {
    if (Messages.isAnswer(message)) {
      return streamTurn;
    }
    if (stream.isEmpty()) {
      throw new IllegalStateException(
          "The model called a tool in a stream that has no window. Give the method a @MemoryId"
              + " parameter, and run one stream at a time for each id on an instance of the"
              + " service.");
    }
    stream.add(message);
    inToolRound = message instanceof ToolExecutionResultMessage ? Thread.currentThread() : null;
    return streamTurn;
  }
}
