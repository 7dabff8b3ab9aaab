package dev.engram4j.spring;

import dev.engram4j.boot.Login;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.messages.AssistantMessage;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * One call as its caller sees it, outside all the application's advisors. The turn is stored from
 * here, so that it holds the answer that they let through.
 */
final class Delivery {
  private static final Logger log = LoggerFactory.getLogger(EngramAdvisor.class);
  private static final String CONTEXT_KEY = "engram4j_delivery";

  private final ChatClientRequest request;
  private final Login login;

  /** Taken by whatever ends the turn first. */
  private final AtomicReference<@Nullable AdvisedCall> open = new AtomicReference<>();

  Delivery(ChatClientRequest request, Login login) {
    this.request = request;
    this.login = login;
  }

  static Optional<Delivery> of(ChatClientRequest request) {
    return request.context().get(CONTEXT_KEY) instanceof Delivery delivery
        ? Optional.of(delivery)
        : Optional.empty();
  }

  /** Returns the request as the caller made it. */
  ChatClientRequest request() {
    return request;
  }

  Login login() {
    return login;
  }

  /** Names the turn to store. An advisor that tries again replaces it. */
  void carries(AdvisedCall call) {
    open.set(call);
  }

  void fail(Throwable cause) {
    take().ifPresent(call -> call.fail(cause));
  }

  ChatClientResponse call(Function<ChatClientRequest, ChatClientResponse> chain) {
    ChatClientResponse response;
    try {
      response = chain.apply(marked());
    } catch (RuntimeException e) {
      fail(e);
      throw e;
    }
    take().ifPresent(call -> call.complete(Answers.of(response.chatResponse()), true));
    return unmarked(response);
  }

  /** The stream ends only after the turn is stored, so that the next turn is sure to see it. */
  Flux<ChatClientResponse> stream(Function<ChatClientRequest, Flux<ChatClientResponse>> chain) {
    AnswerParts answer = new AnswerParts();
    AtomicBoolean ended = new AtomicBoolean();
    return chain
        .apply(marked())
        .doOnNext(chunk -> answer.addChunk(chunk.chatResponse()))
        .doOnTerminate(() -> ended.set(true))
        .doOnCancel(
            () -> {
              if (!ended.get()) {
                take().ifPresent(call -> recordStopped(call, answer));
              }
            })
        .map(Delivery::unmarked)
        .onErrorResume(e -> ending(call -> call.fail(e)).then(Mono.error(e)))
        .concatWith(ending(call -> call.completeStreamed(answer)));
  }

  private Mono<ChatClientResponse> ending(Consumer<AdvisedCall> end) {
    return Mono.defer(
        () ->
            take()
                .map(call -> Blocking.<ChatClientResponse>run(() -> end.accept(call)))
                .orElseGet(Mono::empty));
  }

  private Optional<AdvisedCall> take() {
    return Optional.ofNullable(open.getAndSet(null));
  }

  /** Records before the cancellation returns, so that the next turn sees it, if that may block. */
  private static void recordStopped(AdvisedCall call, AnswerParts delivered) {
    Optional<AssistantMessage> partial = delivered.answer();
    Runnable record =
        () -> {
          try {
            call.completeStopped(partial);
          } catch (RuntimeException e) {
            // The subscriber has gone, so there is no call left to fail.
            log.warn("A stopped stream could not be recorded.", e);
          }
        };
    if (Schedulers.isInNonBlockingThread()) {
      Schedulers.boundedElastic().schedule(record);
    } else {
      record.run();
    }
  }

  private ChatClientRequest marked() {
    Map<String, @Nullable Object> context = new HashMap<>(request.context());
    context.put(CONTEXT_KEY, this);
    return new ChatClientRequest(request.prompt(), context);
  }

  private static ChatClientResponse unmarked(ChatClientResponse response) {
    Map<String, @Nullable Object> context = new HashMap<>(response.context());
    context.remove(CONTEXT_KEY);
    return new ChatClientResponse(response.chatResponse(), context);
  }
}
