package dev.engram4j.langchain4j;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.internal.chat.ChatGateway.Briefing;
import dev.engram4j.internal.chat.CompletedTurn;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One call of a service. It reads the memory once and works on a draft of the window, so that other
 * calls never see it half done, and nothing of it is stored unless it completes.
 */
final class Invocation {
  /** The call that had this thread before, for {@link Invocations}. */
  volatile @Nullable WeakReference<Invocation> outer;

  /** Whether it waits for the model or has ended, and so is on no thread. */
  volatile boolean paused;

  private final Setup setup;
  private final Object memoryId;
  private final String turnId;
  private final Supplier<Optional<MemoryScope>> scope;
  private final Capture capture;

  private @Nullable DraftWindow window;
  private @Nullable String block;
  private boolean briefed;

  Invocation(Setup setup, InvocationContext context, UserMessage asked) {
    this.setup = setup;
    this.memoryId = context.chatMemoryId();
    this.turnId = context.invocationId().toString();
    this.scope = resolve(setup, memoryId);
    this.capture = new Capture(asked);
  }

  /** Resolves now, on the caller's thread, but fails later: a listener's failure is swallowed. */
  private static Supplier<Optional<MemoryScope>> resolve(Setup setup, Object memoryId) {
    try {
      Optional<MemoryScope> scope = setup.scopeOf(memoryId);
      return () -> scope;
    } catch (RuntimeException e) {
      return () -> {
        throw e;
      };
    }
  }

  boolean isFor(Object id) {
    return memoryId.equals(id);
  }

  boolean recordsIn(Engram memory) {
    return setup.memory.equals(memory);
  }

  Optional<MemoryScope> scope() {
    return scope.get();
  }

  Capture capture() {
    return capture;
  }

  synchronized boolean wasBriefed() {
    return briefed;
  }

  synchronized boolean usedWindow() {
    return window != null;
  }

  /** Includes the block once it was sent, since a guardrail's retry bypasses the transformer. */
  synchronized List<ChatMessage> messages() {
    List<ChatMessage> messages = window().messages();
    if (briefed && block != null) {
      messages = Blocks.addTo(messages, block);
      Messages.lastQuestion(messages).ifPresent(question -> Invocations.knownBy(question, this));
    }
    return messages;
  }

  synchronized void add(ChatMessage message) {
    window().add(message);
    if (message instanceof UserMessage question) {
      Invocations.knownBy(question, this);
    } else if (message instanceof ToolExecutionResultMessage result
        && Boolean.TRUE.equals(result.isError())) {
      capture.toolFailed(result.id());
    }
  }

  synchronized void clear() {
    window().clear();
  }

  /** Returns a request's messages with the block in them, once. */
  synchronized List<ChatMessage> brief(List<ChatMessage> request) {
    if (block == null) {
      block =
          scope().map(found -> blockOf(recall(found, false, Messages.texts(request)))).orElse("");
    }
    briefed = true;
    return Blocks.addTo(request, block);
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

  synchronized void complete(@Nullable Object result) {
    try {
      scope().ifPresent(found -> record(found, result));
    } finally {
      rewind();
    }
  }

  /** A failed chat leaves nothing, but what an agent tried is worth knowing in its next run. */
  synchronized void fail(Throwable cause) {
    List<EpisodeDraft> attempt = capture.failedRun(cause);
    rewind();
    if (!attempt.isEmpty()) {
      scope()
          .filter(setup::recordsSteps)
          .ifPresent(found -> commit(found, UUID.randomUUID().toString(), attempt, List.of()));
    }
  }

  private void record(MemoryScope found, @Nullable Object result) {
    Capture.Answer answer = capture.answer(result);
    List<ChatMessage> messages =
        window == null || found.conversation().isEmpty()
            ? List.of()
            : window.finishedTurn(answer.text());
    commit(
        found,
        turnId,
        capture.episodes(answer, setup.recordsSteps(found), setup.yieldsFacts),
        messages);
  }

  private void commit(
      MemoryScope found, String key, List<EpisodeDraft> episodes, List<ChatMessage> messages) {
    setup.gateway.after(
        new CompletedTurn(
            found,
            key,
            episodes,
            MessageCodec.encode(messages),
            setup.maxMessages,
            Optional.empty()));
  }

  /** An older LangChain4j starts a stream again under the same id. */
  private void rewind() {
    capture.rewind();
    if (window != null) {
      window = window.rewound();
    }
  }

  private DraftWindow window() {
    if (window == null) {
      Optional<Briefing> briefing =
          scope().map(found -> recall(found, found.conversation().isPresent(), Set.of()));
      block = briefing.map(Invocation::blockOf).orElse("");
      window = new DraftWindow(briefing.map(Briefing::window).orElse(List.of()), setup.maxMessages);
    }
    return window;
  }

  private Briefing recall(MemoryScope found, boolean withWindow, Set<String> sent) {
    return setup.brief(found, capture.words(), withWindow, sent);
  }

  private static String blockOf(Briefing briefing) {
    return briefing.recollection().map(Recollection::asPrompt).orElse("");
  }
}
