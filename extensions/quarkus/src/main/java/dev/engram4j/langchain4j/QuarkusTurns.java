package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.memory.ChatMemory;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * The turns of Quarkus's services. Quarkus copies the window, has the question augmented, runs the
 * call on its copy and hands that copy back. Only the last turn of the copy is stored, so two calls
 * on one conversation do not overwrite each other.
 */
final class QuarkusTurns {
  private record Caller(Thread thread, Object memoryId) {}

  /** By the very message that the model is sent, for as long as Quarkus holds it. */
  private final Cache<ChatMessage, QuarkusCall> byQuestion =
      Caffeine.newBuilder().weakKeys().build();

  /** Finds a call again whose message a guardrail has replaced. */
  private final Cache<Caller, QuarkusCall> byCaller = Caffeine.newBuilder().weakValues().build();

  private final WindowStore store;
  private final TurnFactory turns;
  private final WindowLimit limit;

  QuarkusTurns(WindowStore store, WindowLimit limit) {
    this.store = store;
    this.turns = store.turns();
    this.limit = limit;
  }

  int maxMessages() {
    return limit.messages();
  }

  /** Returns the windows of the service that is calling. */
  WindowStore store() {
    return store.inService(QuarkusService.calling());
  }

  /** Returns the calling service's window, for the application to read, edit or clear. */
  ChatMemory stored(Object memoryId) {
    return store().reach(memoryId, limit);
  }

  /** Returns the stored window as the model is to get it. */
  List<ChatMessage> history(Object memoryId) {
    List<WindowMessage> stored =
        scopeOf(memoryId)
            .filter(scope -> scope.conversation().isPresent())
            .map(scope -> turns.chatOf(scope).readWindow(scope))
            .orElse(List.of());
    List<ChatMessage> window = new DraftWindow(stored, limit.messages()).messages();
    return new Replay()
        .prepare(turns.chat().fit(window, SHAPE, limit, UnaryOperator.identity()), "");
  }

  /** Opens a turn and recalls for it, unless the id names nobody. */
  Optional<QuarkusCall> begin(
      InvocationContext context, UserMessage question, List<ChatMessage> history) {
    Object memoryId = context.chatMemoryId();
    Optional<MemoryScope> scope =
        store.scopes().inService(context.interfaceName()).lastingScopeOf(memoryId);
    // A stream that was cancelled in a tool round can leave its messages to the next call.
    byQuestion
        .getAllPresent(history)
        .values()
        .forEach(left -> requireOneOwner(Optional.of(left.turn().scope()), scope));
    if (scope.isPresent() && !history.isEmpty() && !scope.equals(scopeOf(memoryId))) {
      throw new IllegalStateException(
          "Quarkus began a stream of "
              + context.interfaceName()
              + " where its window cannot be told from"
              + " another service's. Call it from a worker thread, or pass a MemoryScope as the @MemoryId.");
    }
    Optional<QuarkusCall> opened =
        scope.map(found -> open(found, question, history, ServiceMethod.of(context, null)));
    opened.ifPresent(
        call -> {
          call.listenFor(context.invocationId());
          byCaller.put(new Caller(Thread.currentThread(), memoryId), call);
          turns.begin(call.turn(), !history.isEmpty(), Messages.texts(history));
        });
    return opened;
  }

  /** Adds the block to the question. By the result, {@link #turnOf} finds the turn again. */
  UserMessage brief(QuarkusCall open, UserMessage question) {
    // Always a copy: an entry whose value holds its weak key would stay for ever.
    List<ChatMessage> copy = List.of(question.toBuilder().build());
    UserMessage briefed = (UserMessage) Blocks.addTo(copy, open.turn().block()).get(0);
    byQuestion.put(briefed, open);
    return briefed;
  }

  /**
   * Returns the turn of a call's last question. It is opened now if the service has another
   * augmentor.
   */
  Optional<QuarkusCall> turnOf(Object memoryId, List<ChatMessage> call) {
    int asked = SHAPE.lastQuestion(call);
    if (asked < 0) {
      return Optional.empty();
    }
    Optional<QuarkusCall> latest =
        Optional.ofNullable(byCaller.asMap().remove(new Caller(Thread.currentThread(), memoryId)));
    Optional<QuarkusCall> begun =
        Optional.ofNullable(byQuestion.getIfPresent(call.get(asked)))
            .or(
                () ->
                    latest.filter(
                        open -> scopeOf(memoryId).equals(Optional.of(open.turn().scope()))));
    begun.ifPresent(open -> open.sent(call.get(asked)));
    UserMessage question = (UserMessage) Blocks.removeFrom(call.get(asked));
    return begun.or(
        () ->
            scopeOf(memoryId)
                .map(scope -> open(scope, question, call.subList(0, asked), Optional.empty())));
  }

  private Optional<MemoryScope> scopeOf(Object memoryId) {
    return (memoryId instanceof MemoryScope ? store : store()).scopes().scopeOf(memoryId);
  }

  /** A stream's replies come with nothing but the id, so they could reach the wrong owner. */
  static void requireOneOwner(Optional<MemoryScope> streamed, Optional<MemoryScope> next) {
    if (!streamed.equals(next)) {
      throw new IllegalStateException(
          "The scopeResolver gave one memory id to two owners, whose streams one instance of a"
              + " service cannot tell apart. Leave the service @RequestScoped, or pass a"
              + " MemoryScope as the @MemoryId.");
    }
  }

  private QuarkusCall open(
      MemoryScope scope,
      UserMessage question,
      List<ChatMessage> history,
      Optional<ServiceMethod> method) {
    String id = UUID.randomUUID().toString();
    ChatTurn turn =
        method.isPresent()
            ? turns.open(scope, id, question, method, limit)
            : turns.open(
                scope, id, Blocks.ownWords(Messages.text(question)), question.name(), limit);
    return new QuarkusCall(turn, question, history, method);
  }
}
