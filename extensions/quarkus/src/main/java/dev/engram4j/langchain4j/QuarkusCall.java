package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spi.chat.ChatTurn;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.observability.api.event.AiServiceErrorEvent;
import dev.langchain4j.observability.api.event.AiServiceEvent;
import dev.langchain4j.observability.api.event.OutputGuardrailExecutedEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * One call of a Quarkus service, from its question to its stored turn. Quarkus hands a chat memory
 * the model's own reply, and in a stream does so before any guardrail has seen it. So a guarded
 * call keeps only the text that its guardrails are heard to have passed.
 */
final class QuarkusCall {
  /** For as long as Quarkus holds the id and something holds the call. */
  private static final Cache<UUID, QuarkusCall> BY_ID =
      Caffeine.newBuilder().weakKeys().weakValues().build();

  private final ChatTurn turn;
  private final UserMessage question;
  private final boolean isFirst;
  private final Optional<Class<?>> lastGuardrail;

  /** The messages of a stream so far; empty for a plain call. */
  @GuardedBy("this")
  private final List<ChatMessage> stream = new ArrayList<>();

  /** What the guardrails have passed: of a stream, chunk after chunk. */
  @GuardedBy("this")
  private final StringBuilder passed = new StringBuilder();

  @GuardedBy("this")
  private boolean isRejected;

  @GuardedBy("this")
  private boolean hasEnded;

  /**
   * Takes a turn that awaits its answer.
   *
   * @param question as the user asked it
   * @param history the window from which Quarkus began the call
   */
  QuarkusCall(
      ChatTurn turn,
      UserMessage question,
      List<ChatMessage> history,
      Optional<ServiceMethod> method) {
    this.turn = turn;
    this.question = question;
    this.isFirst = history.stream().allMatch(SystemMessage.class::isInstance);
    this.lastGuardrail = method.flatMap(ServiceMethod::lastOutputGuardrail);
  }

  static void hear(AiServiceEvent event) {
    QuarkusCall call =
        Optional.ofNullable(event.invocationContext().invocationId())
            .map(BY_ID::getIfPresent)
            .orElse(null);
    if (call != null && event instanceof OutputGuardrailExecutedEvent verdict) {
      call.guarded(verdict);
    } else if (call != null && event instanceof AiServiceErrorEvent) {
      call.failed();
    }
  }

  void listenFor(UUID invocationId) {
    BY_ID.put(invocationId, this);
  }

  ChatTurn turn() {
    return turn;
  }

  /** Takes the question as the input guardrails have left it. */
  void sent(ChatMessage asked) {
    turn.sent(Messages.text(question), ChatText.withoutBlock(Messages.text((UserMessage) asked)));
  }

  synchronized void startStream(List<ChatMessage> call) {
    // Not the message that was sent, which is the weak key by which this call is found.
    stream.addAll(call.subList(0, call.size() - 1));
    stream.add(question);
  }

  /** Adds a stream's reply or tool result. An answer after another is a guardrail's retry. */
  synchronized void add(ChatMessage message) {
    stream.subList(stream.size() - (isAnswered() ? 1 : 0), stream.size()).clear();
    stream.add(message);
    if (isAnswered() && isRejected) {
      isRejected = false;
      passed.setLength(0);
    }
    if (isAnswered() && lastGuardrail.isEmpty()) {
      complete(stream);
    }
  }

  /** Stores what there is of a stream that will go no further: at least the user's words. */
  synchronized void abandon() {
    if (isRejected || hasEnded) {
      return;
    }
    if (isAnswered() && !passed.isEmpty()) {
      complete(stream);
    } else {
      hasEnded = true;
      turn.completePartly("", List.of());
    }
  }

  /** Stores the turn, given all the messages of its call. */
  synchronized void complete(List<ChatMessage> call) {
    if (hasEnded) {
      return;
    }
    hasEnded = true;
    int asked = SHAPE.lastQuestion(call);
    List<ChatMessage> replies = new ArrayList<>(call.subList(asked + 1, call.size()));
    if (!passed.isEmpty() && Messages.isAnswer(call.get(call.size() - 1))) {
      replies.set(replies.size() - 1, AiMessage.from(passed.toString()));
    }
    ToolReports.report(replies, List.of(), turn);
    // What precedes a conversation's first question is what @SeedMemory has put there.
    List<ChatMessage> added = new ArrayList<>(call.subList(0, asked));
    added.removeIf(message -> !isFirst && !(message instanceof SystemMessage));
    added.add(question);
    added.addAll(replies);

    turn.complete(answerIn(replies), MessageCodec.encode(added));
  }

  private synchronized void guarded(OutputGuardrailExecutedEvent verdict) {
    String text = Reply.after(verdict);
    if (stream.isEmpty()) {
      // Quarkus saves a plain call only if its last reply has passed.
      passed.setLength(0);
      passed.append(Objects.toString(text, ""));
    } else if (!verdict.result().isSuccess()) {
      isRejected = true;
    } else if (!isRejected
        && lastGuardrail
            .filter(last -> last.isAssignableFrom(verdict.guardrailClass()))
            .isPresent()) {
      passed.append(Objects.toString(text, ""));
      if (isAnswered()) {
        complete(stream);
      }
    }
  }

  private synchronized void failed() {
    hasEnded = true;
  }

  private synchronized boolean isAnswered() {
    return !stream.isEmpty() && Messages.isAnswer(stream.get(stream.size() - 1));
  }

  /** Tools that return at once give the answer in the model's place. */
  private static String answerIn(List<ChatMessage> replies) {
    int start = replies.size();
    while (start > 0 && replies.get(start - 1) instanceof ToolExecutionResultMessage) {
      start--;
    }
    if (start > 0 && start == replies.size() && replies.get(start - 1) instanceof AiMessage reply) {
      return Objects.toString(reply.text(), "");
    }
    return replies.subList(start, replies.size()).stream()
        .flatMap(result -> SHAPE.results(result).stream())
        .collect(Collectors.joining("\n"));
  }
}
