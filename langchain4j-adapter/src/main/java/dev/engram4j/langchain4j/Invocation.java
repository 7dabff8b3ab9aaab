package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.guardrail.GuardrailException;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.observability.api.event.AiServiceStartedEvent;
import dev.langchain4j.observability.api.event.InputGuardrailExecutedEvent;
import dev.langchain4j.observability.api.event.OutputGuardrailExecutedEvent;
import dev.langchain4j.observability.api.event.ToolExecutedEvent;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One call of an attached service, which it translates for a {@link ChatTurn}. It reads the memory
 * once and works on a draft of the window, so that other calls never see it half done.
 */
final class Invocation {
  /** What all calls of one service have in common. */
  record Settings(
      ScopeRules scopes,
      TurnFactory turns,
      WindowLimit limit,
      boolean yieldsFacts,
      boolean keepsStoppedStreams) {}

  /** The call that had this thread before, for {@link Invocations}. */
  volatile @Nullable WeakReference<Invocation> outer;

  /** Whether it waits for the model or has ended, and so is on no thread. */
  volatile boolean paused;

  private final TurnFactory turns;
  private final int maxMessages;
  private final boolean keepsStoppedStreams;

  /** Whether guardrails may yet mask the user's words when the window is first read. */
  private final boolean isGuarded;

  private final Object memoryId;
  private final Replay replay = new Replay();
  private final Reply reply = new Reply();

  /** Empty if the call names no owner, or if its turn could not be opened. */
  private final Optional<ChatTurn> turn;

  /** Why the turn could not be opened. It is thrown later, as LangChain4j ignores a listener's. */
  private final @Nullable RuntimeException refusal;

  @GuardedBy("this")
  private @Nullable DraftWindow window;

  /** Whether the request transformer has run. */
  @GuardedBy("this")
  private boolean briefed;

  /** Whether the turn is stored, so that a late cancellation or completion adds nothing. */
  @GuardedBy("this")
  private boolean isRecorded;

  /** The call's message as the application has last left it; null once it has been sent. */
  @GuardedBy("this")
  private @Nullable String message;

  /**
   * Runs on the caller's thread, where the application's resolver can read its security context.
   */
  Invocation(AiServiceStartedEvent event, Settings settings, BuilderSlots slots) {
    InvocationContext context = event.invocationContext();
    Optional<ServiceMethod> method = ServiceMethod.of(context, slots.service());
    this.turns = settings.turns();
    this.maxMessages = settings.limit().messages();
    this.keepsStoppedStreams = settings.keepsStoppedStreams();
    this.isGuarded = method.map(called -> slots.hasInputGuardrails(called.method())).orElse(true);

    this.memoryId = context.chatMemoryId();
    this.message = Messages.text(event.userMessage());
    String id = context.invocationId().toString();
    Optional<ChatTurn> opened = Optional.empty();
    RuntimeException failure = null;
    try {
      opened =
          settings
              .scopes()
              .inService(context.interfaceName())
              .scopeOf(memoryId)
              .map(scope -> turns.open(scope, id, event.userMessage(), method, settings.limit()));
    } catch (RuntimeException e) {
      failure = e;
    }
    this.turn = opened;
    this.refusal = failure;
    opened.ifPresent(ChatTurn::followHistory);
    opened.filter(open -> !settings.yieldsFacts()).ifPresent(ChatTurn::skipFacts);
  }

  boolean isFor(Object id) {
    return memoryId.equals(id);
  }

  boolean recordsIn(Chat chat) {
    return turns.chat().equals(chat);
  }

  boolean isTemporary() {
    return turn.filter(ChatTurn::isTemporary).isPresent();
  }

  Optional<MemoryScope> scope() {
    return turnOrThrow().map(ChatTurn::scope);
  }

  void responded(AiMessage message) {
    reply.responded(message);
    if (message.hasToolExecutionRequests()) {
      turn.ifPresent(ChatTurn::saveSteps);
    }
  }

  Stream<String> shortenedResults() {
    return turn.stream().flatMap(ChatTurn::shortenedResults);
  }

  void guarded(InputGuardrailExecutedEvent event) {
    if (event.result().hasRewrittenResult()) {
      became(event.result().successfulText());
    }
  }

  /** Takes the first request as it leaves, after the application's transformers. */
  synchronized void issued(List<ChatMessage> request) {
    became(ChatText.withoutBlock(SHAPE.lastWords(request)));
    message = null;
  }

  private synchronized void became(String text) {
    String earlier = message;
    if (earlier != null) {
      turn.ifPresent(open -> open.sent(earlier, text));
      message = ChatText.asSent(earlier, text);
    }
  }

  void streamed(String text) {
    if (keepsStoppedStreams) {
      reply.streamed(text);
    }
  }

  void guarded(OutputGuardrailExecutedEvent event) {
    reply.guarded(event);
  }

  void toolRan(ToolExecutedEvent event) {
    reply.toolReturned(Versions.resultText(event));
    turn.ifPresent(
        open ->
            ToolReports.report(
                event.request(), Versions.resultText(event), Versions.failed(event), open));
  }

  synchronized boolean usedWindow() {
    return window != null;
  }

  /** Includes the block once it was sent, since a guardrail's retry bypasses the transformer. */
  synchronized List<ChatMessage> messages() {
    List<ChatMessage> messages = window().messages();
    if (briefed) {
      messages = replay.prepare(fit(messages), block());
      Messages.lastQuestion(messages).ifPresent(question -> Invocations.knownBy(question, this));
    }
    return messages;
  }

  synchronized void add(ChatMessage message) {
    window().add(CompactedMessages.original(message));
    if (message instanceof UserMessage question) {
      Invocations.knownBy(question, this);
    } else if (message instanceof ToolExecutionResultMessage result
        && Boolean.TRUE.equals(result.isError())) {
      // An older LangChain4j tells of a failure only here, after the event.
      turn.ifPresent(open -> open.toolFailed(result.id()));
    }
  }

  /** Replaces the draft. If the call had no question yet, it is the last among these messages. */
  synchronized void set(Iterable<ChatMessage> replacement) {
    List<ChatMessage> messages = new ArrayList<>();
    replacement.forEach(messages::add);
    if (window == null && briefed) {
      // The call ran on its own copy of the window, and must not recall a second time.
      window = new DraftWindow(List.of(), maxMessages);
    }
    window().clear();
    Messages.lastQuestion(messages).ifPresent(window()::asked);
    messages.forEach(this::add);
  }

  synchronized void clear() {
    window().clear();
  }

  /**
   * Stores the last round's steps, and returns a request's messages as the model is to get them.
   */
  synchronized List<ChatMessage> brief(List<ChatMessage> request) {
    turnOrThrow()
        .filter(open -> !open.hasBegun())
        .ifPresent(
            open ->
                turns.begin(
                    open,
                    window != null,
                    window == null
                        ? Messages.texts(
                            request.subList(0, Math.max(0, SHAPE.lastQuestion(request))))
                        : Set.of()));
    turn.filter(ChatTurn::hasSteps).ifPresent(ChatTurn::saveSteps);
    // From the second request on, our own window has fitted its messages already.
    List<ChatMessage> fitted = briefed && window != null ? request : fit(request);
    briefed = true;
    return replay.prepare(fitted, block());
  }

  /** Takes over from an earlier start of the same stream, whose request is sent again as it was. */
  void restart(Invocation earlier) {
    DraftWindow draft;
    synchronized (earlier) {
      draft = earlier.window == null ? null : earlier.window.rewound();
    }
    synchronized (this) {
      window = draft;
    }
  }

  /** Stores the turn, given what the service method returns. */
  synchronized void complete(@Nullable Object result) {
    try {
      turnOrThrow().ifPresent(open -> record(open, result, true));
    } finally {
      rewind();
    }
  }

  /** Stores the user's words of a call that was cancelled, once the model has been sent them. */
  synchronized void stopped() {
    String partialAnswer = reply.streamedSoFar();
    if (window != null && !partialAnswer.isBlank()) {
      window.add(AiMessage.from(partialAnswer));
    }
    try {
      if (message == null && keepsStoppedStreams) {
        turn.ifPresent(open -> record(open, partialAnswer, false));
      } else if (message == null && !isRecorded) {
        isRecorded = true;
        turn.ifPresent(open -> open.completePartly("", List.of()));
      }
    } finally {
      rewind();
    }
  }

  synchronized void fail(Throwable cause) {
    rewind();
    turn.ifPresent(open -> open.fail(cause, cause instanceof GuardrailException));
  }

  private synchronized void record(ChatTurn open, @Nullable Object result, boolean isFinal) {
    if (isRecorded) {
      return;
    }
    isRecorded = true;
    String answer = reply.delivered(result);
    if (Reply.isData(result)) {
      open.answersWithData();
    }
    List<ChatMessage> messages = window == null ? List.of() : window.finishedTurn(answer);
    if (isFinal) {
      open.complete(Objects.toString(answer, reply.ofTools()), MessageCodec.encode(messages));
    } else {
      open.completePartly(Objects.toString(answer, ""), MessageCodec.encode(messages));
    }
  }

  /** Drops the replies, since an older LangChain4j can start a stream again under the same id. */
  @GuardedBy("this")
  private void rewind() {
    reply.reset();
    if (window != null) {
      window = window.rewound();
    }
  }

  @GuardedBy("this")
  private DraftWindow window() {
    if (window == null) {
      List<WindowMessage> stored =
          turnOrThrow()
              .map(open -> isGuarded ? open.window() : turns.begin(open, true, Set.of()))
              .orElse(List.of());
      window = new DraftWindow(stored, maxMessages);
    }
    return window;
  }

  private List<ChatMessage> fit(List<ChatMessage> messages) {
    return turn.map(open -> open.fit(messages, SHAPE)).orElse(messages);
  }

  private String block() {
    return turn.map(ChatTurn::block).orElse("");
  }

  private Optional<ChatTurn> turnOrThrow() {
    if (refusal != null) {
      throw refusal;
    }
    return turn;
  }
}
