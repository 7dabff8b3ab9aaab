package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import dev.engram4j.MemoryScope;
import dev.engram4j.langchain4j.OpenTurns.Question;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.engram4j.spi.chat.Windows;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the windows of LangChain4j's own chat memories. It is only ever handed whole windows, so it
 * tells from how one ends that a turn has opened or finished.
 */
record WindowStore(ScopeRules scopes, TurnFactory turns, OpenTurns openTurns)
    implements ChatMemoryStore {
  @Override
  public List<ChatMessage> getMessages(Object memoryId) {
    return conversationOf(memoryId).map(this::read).orElseGet(AnonymousWindow::read);
  }

  @Override
  public void updateMessages(Object memoryId, List<ChatMessage> messages) {
    prepareSave(memoryId, messages).run();
  }

  @Override
  public void deleteMessages(Object memoryId) {
    withSharers(conversationOf(memoryId), memoryId).forEach(this::clear);
  }

  @Override
  public CompletableFuture<List<ChatMessage>> getMessagesAsync(Object memoryId) {
    Optional<MemoryScope> scope = conversationOf(memoryId);
    return Offload.supplyUnless(
        scope.isEmpty(), () -> scope.map(this::read).orElseGet(AnonymousWindow::read));
  }

  @Override
  public CompletableFuture<Void> updateMessagesAsync(Object memoryId, List<ChatMessage> messages) {
    return Offload.runUnless(conversationOf(memoryId).isEmpty(), prepareSave(memoryId, messages));
  }

  @Override
  public CompletableFuture<Void> deleteMessagesAsync(Object memoryId) {
    Optional<MemoryScope> scope = conversationOf(memoryId);
    return Offload.runUnless(
        scope.isEmpty(), () -> withSharers(scope, memoryId).forEach(this::clear));
  }

  /** Returns this store as one service uses it. */
  WindowStore inService(@Nullable String service) {
    return new WindowStore(scopes.inService(service), turns, openTurns);
  }

  /** Returns a window for the application to read, edit or clear outside a call. */
  ChatMemory reach(Object memoryId, WindowLimit limit) {
    return new StoredWindow(scopes.reach(memoryId, turns.chat().windows()), this, limit, false);
  }

  /** Empties a window and erases nothing, since evicting is also how an application frees heap. */
  void evict(Object memoryId) {
    withSharers(conversationOf(memoryId), memoryId).forEach(scope -> windowsOf(scope).evict(scope));
  }

  /** To the application, the conversations of one plain id are one, so they end together. */
  private Stream<MemoryScope> withSharers(Optional<MemoryScope> own, Object memoryId) {
    return own.filter(turns::isTemporary).isPresent()
        ? own.stream()
        : Stream.concat(own.stream(), scopes.unnamedWith(memoryId, turns.chat().windows()).stream())
            .distinct();
  }

  /** An attached call knows its service, which a store is not told. */
  Optional<MemoryScope> conversationOf(Object memoryId) {
    return Invocations.current(memoryId)
        .filter(call -> call.recordsIn(turns.chat()))
        .flatMap(Invocation::scope)
        .filter(Identity::isUnnamed)
        .or(() -> scopes.conversationOf(memoryId));
  }

  /** Returns what appends a cure to a tool's error in the turn that this thread has open. */
  UnaryOperator<String> cures(Object memoryId) {
    Optional<MemoryScope> scope = conversationOf(memoryId);
    long thread = Thread.currentThread().getId();
    return result ->
        scope
            .flatMap(found -> openTurns.find(found, thread))
            .map(asked -> asked.turn().get())
            .map(turn -> result + turn.cureFor(result))
            .orElse(result);
  }

  /** Reads a window. A tool call without results is dropped, unless this instance awaits them. */
  private List<ChatMessage> read(MemoryScope scope) {
    List<WindowMessage> window = WindowRules.repair(windowsOf(scope).read(scope));
    boolean endsInQuestion =
        !window.isEmpty() && window.get(window.size() - 1).type() == WindowMessage.Type.USER;
    return Replay.ofWindow(
        scope,
        MessageCodec.decode(
            endsInQuestion || openTurns.any(scope) ? window : Messages.finished(window)));
  }

  private Windows windowsOf(MemoryScope scope) {
    return turns.chatOf(scope).windows();
  }

  private void clear(MemoryScope scope) {
    windowsOf(scope).clear(scope);
    openTurns.abandon(scope);
  }

  /** Takes what depends on the caller's thread, and returns the work that blocks. */
  private Runnable prepareSave(Object memoryId, List<ChatMessage> window) {
    List<ChatMessage> messages = List.copyOf(window);
    Optional<MemoryScope> scope = conversationOf(memoryId);
    if (scope.isEmpty()) {
      return () -> AnonymousWindow.save(messages);
    }
    boolean recordedByAttachment =
        Invocations.current(memoryId).filter(call -> call.recordsIn(turns.chat())).isPresent();
    long thread = Thread.currentThread().getId();
    return () -> save(scope.get(), messages, thread, recordedByAttachment);
  }

  private void save(
      MemoryScope scope, List<ChatMessage> messages, long thread, boolean recordedByAttachment) {
    List<ChatMessage> before =
        MessageCodec.decode(WindowRules.repair(windowsOf(scope).read(scope)));
    List<ChatMessage> window = Reasoning.removeFromFinishedTurns(withoutOldBlocks(messages));
    boolean grew =
        window.size() > before.size() || !before.subList(0, window.size()).equals(window);
    // The save ends a turn only if it adds something and its last message is an answer.
    if (!grew || !Messages.isAnswer(window.get(window.size() - 1))) {
      if (grew) {
        openTurns.saved(scope, thread, messages);
      }
      Optional<ChatTurn> run =
          grew && !recordedByAttachment && endsInRound(window)
              ? openTurns.turnOf(scope, thread, asked -> open(scope, asked))
              : Optional.empty();
      run.filter(ChatTurn::recordsSteps)
          .ifPresentOrElse(
              turn -> saveSteps(turn, before, window),
              () -> windowsOf(scope).replace(scope, MessageCodec.encode(window)));
      return;
    }
    boolean savedWhole =
        Messages.lastQuestion(messages).filter(asked -> !before.contains(asked)).isPresent();
    Optional<OpenTurns.Open> closed = openTurns.close(scope, thread);
    Optional<Question> open = closed.map(OpenTurns.Open::question).filter(question -> !savedWhole);
    open.ifPresent(question -> restore(question, window));
    List<FinishedTurn> finished =
        open.map(question -> List.of(FinishedTurn.last(question, window)))
            .orElseGet(() -> FinishedTurn.added(before, window));
    if (recordedByAttachment || finished.isEmpty()) {
      windowsOf(scope).replace(scope, MessageCodec.encode(window));
    } else {
      record(scope, before, window, finished, closed);
    }
  }

  private static boolean endsInRound(List<ChatMessage> window) {
    ChatMessage last = window.get(window.size() - 1);
    return last instanceof AiMessage || last instanceof ToolExecutionResultMessage;
  }

  /** Saves an agent's latest message under its turn's id, with the step that it completes. */
  private static void saveSteps(ChatTurn turn, List<ChatMessage> before, List<ChatMessage> window) {
    ToolReports.report(sinceQuestion(window), sinceQuestion(before), turn);
    List<WindowMessage> encoded = MessageCodec.encode(window);
    int last = encoded.size() - 1;
    turn.saveSteps(encoded.subList(0, last), encoded.subList(last, encoded.size()));
  }

  private static List<ChatMessage> sinceQuestion(List<ChatMessage> window) {
    int start = window.size();
    while (start > 0
        && !(window.get(start - 1) instanceof UserMessage)
        && !Messages.isAnswer(window.get(start - 1))) {
      start--;
    }
    return window.subList(start, window.size());
  }

  private ChatTurn open(MemoryScope scope, Question question) {
    String id = UUID.randomUUID().toString();
    return turns.open(scope, id, question.words(), question.speaker(), WindowLimit.none());
  }

  /**
   * Removes the recalled block from every question but that of an unfinished turn, whose further
   * tool rounds are built from the window and still need it.
   */
  private static List<ChatMessage> withoutOldBlocks(List<ChatMessage> messages) {
    boolean isOpen = !messages.isEmpty() && !Messages.isAnswer(messages.get(messages.size() - 1));
    int spared = isOpen ? SHAPE.lastQuestion(messages) : -1;
    List<ChatMessage> window = new ArrayList<>();
    for (ChatMessage message : messages) {
      window.add(window.size() == spared ? message : Blocks.removeFrom(message));
    }
    return window;
  }

  /** Puts the last answer's question back if another tab's save has removed or replaced it. */
  private static void restore(Question question, List<ChatMessage> window) {
    if (question.words().isBlank()) {
      return;
    }
    int start = FinishedTurn.last(question, window).start();
    if (window.get(start) instanceof UserMessage asked) {
      if (!Question.of(asked).equals(question)) {
        window.set(start, UserMessage.from(question.words()));
      }
    } else if (start > 0) {
      window.add(start, UserMessage.from(question.words()));
    }
  }

  /** Saves each turn's messages with its episodes, so that retracting or erasing reaches both. */
  private void record(
      MemoryScope scope,
      List<ChatMessage> before,
      List<ChatMessage> window,
      List<FinishedTurn> finished,
      Optional<OpenTurns.Open> closed) {
    List<WindowMessage> encoded = MessageCodec.encode(window);
    for (int i = 0; i < finished.size(); i++) {
      FinishedTurn found = finished.get(i);
      boolean isLast = i == finished.size() - 1;
      Optional<ChatTurn> running =
          closed
              .filter(asked -> isLast && asked.question().equals(found.question()))
              .map(asked -> asked.turn().get());
      ChatTurn turn = running.orElseGet(() -> open(scope, found.question()));
      ToolReports.report(
          window.subList(found.start(), found.end() + 1),
          running.isPresent() ? before : List.of(),
          turn);
      String answer = Objects.toString(encoded.get(found.end()).text(), "");
      int next = isLast ? window.size() : finished.get(i + 1).start();
      turn.save(answer, encoded.subList(0, found.start()), encoded.subList(found.start(), next));
    }
  }
}
