package dev.engram4j.langchain4j;

import dev.engram4j.spi.chat.WindowLimit;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.observability.api.event.AiServiceEvent;
import dev.langchain4j.observability.api.event.AiServiceStartedEvent;
import dev.langchain4j.observability.api.listener.AiServiceCompletedListener;
import dev.langchain4j.observability.api.listener.AiServiceErrorListener;
import dev.langchain4j.observability.api.listener.AiServiceRequestIssuedListener;
import dev.langchain4j.observability.api.listener.AiServiceResponseReceivedListener;
import dev.langchain4j.observability.api.listener.AiServiceStartedListener;
import dev.langchain4j.observability.api.listener.InputGuardrailExecutedListener;
import dev.langchain4j.observability.api.listener.OutputGuardrailExecutedListener;
import dev.langchain4j.observability.api.listener.ToolExecutedEventListener;
import dev.langchain4j.service.AiServices;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Long-term memory on one service. No single hook of LangChain4j sees a whole call, so three work
 * together on its {@link Invocation}: the listeners hear the user's own words and the delivered
 * answer, the chat memory supplies the window, and this request transformer adds the block.
 */
final class Attachment implements BiFunction<ChatRequest, Object, ChatRequest> {
  private static final Logger log = LoggerFactory.getLogger(LongTermMemory.class);

  /**
   * The settings that only an attached service has.
   *
   * @param windows the application's own windows; null for the stored ones
   */
  record Options(
      WindowLimit size,
      @Nullable ChatMemoryProvider windows,
      BiFunction<ChatRequest, Object, ChatRequest> transformer,
      boolean keepsStoppedStreams) {

    Options with(WindowLimit changed) {
      return new Options(changed, windows, transformer, keepsStoppedStreams);
    }
  }

  private final BuilderSlots slots;
  private final Invocation.Settings settings;
  private final Options options;
  private final boolean suppliesWindow;
  private final AtomicBoolean warnedOfWindow = new AtomicBoolean();

  /** The builder's own transformer, which gets the request with the block in it. */
  private volatile BiFunction<ChatRequest, Object, ChatRequest> next;

  private Attachment(
      BuilderSlots slots, Invocation.Settings settings, Options options, boolean suppliesWindow) {
    this.slots = slots;
    this.settings = settings;
    this.options = options;
    this.suppliesWindow = suppliesWindow;
    this.next = slots.transformer();
  }

  static void attach(
      AiServices<?> builder,
      ScopeRules scopes,
      TurnFactory turns,
      Options options,
      OpenTurns openTurns,
      boolean yieldsFacts) {
    BuilderSlots slots = new BuilderSlots(builder);
    if (slots.transformer() instanceof Attachment) {
      throw new IllegalStateException(
          "Long-term memory is already attached to this builder; call attach once.");
    }
    ChatMemoryProvider chosen = options.windows();
    boolean suppliesWindow = chosen == null && !slots.hasChatMemory();
    if (suppliesWindow) {
      Class<?> service = slots.service();
      slots.statelessChatMemories(
          new WindowStore(scopes, turns, openTurns)
              .inService(service == null ? null : service.getName()),
          options.size());
    } else if (chosen != null) {
      builder.chatMemoryProvider(chosen);
    }
    WindowLimit limit = suppliesWindow ? options.size() : WindowLimit.none();
    var settings =
        new Invocation.Settings(scopes, turns, limit, yieldsFacts, options.keepsStoppedStreams());
    Attachment attachment = new Attachment(slots, settings, options, suppliesWindow);
    builder.chatRequestTransformer(attachment);
    attachment.listenTo(builder);
    if (turns.chat().failsTurns()) {
      slots.propagateListenerFailures();
    }
  }

  @Override
  public ChatRequest apply(ChatRequest request, Object memoryId) {
    ChatRequest briefed =
        Invocations.of(request, memoryId)
            .map(call -> request.toBuilder().messages(call.brief(request.messages())).build())
            .orElse(request);
    return CacheBreakpoints.beforeBlock(
        options.transformer().apply(next.apply(briefed, memoryId), memoryId),
        slots.modelDefaults());
  }

  private void listenTo(AiServices<?> builder) {
    builder.registerListeners(
        (AiServiceStartedListener) this::start,
        (AiServiceRequestIssuedListener)
            event -> pause(event).ifPresent(call -> issued(event.request(), call)),
        (AiServiceResponseReceivedListener)
            event -> during(event, call -> call.responded(event.response().aiMessage())),
        (ToolExecutedEventListener) event -> during(event, call -> call.toolRan(event)),
        (InputGuardrailExecutedListener) event -> during(event, call -> call.guarded(event)),
        (OutputGuardrailExecutedListener) event -> during(event, call -> call.guarded(event)),
        (AiServiceCompletedListener)
            event -> pause(event).ifPresent(call -> call.complete(event.result().orElse(null))),
        (AiServiceErrorListener) event -> pause(event).ifPresent(call -> call.fail(event.error())));
    Versions.onCancelled(builder, event -> pause(event).ifPresent(Invocation::stopped));
  }

  private void start(AiServiceStartedEvent event) {
    // The builder may have been given these after attach.
    slots.keep(this, later -> next = later);
    slots.watchStreams();
    Invocations.start(
        event.invocationContext().invocationId(),
        event.userMessage(),
        new Invocation(event, settings, slots));
  }

  /** Runs an action on the event's call, and notes that the call is now on this thread. */
  private static void during(AiServiceEvent event, Consumer<Invocation> action) {
    Invocations.resume(event.invocationContext().invocationId()).ifPresent(action);
  }

  private static Optional<Invocation> pause(AiServiceEvent event) {
    return Invocations.pause(event.invocationContext().invocationId());
  }

  private void issued(ChatRequest request, Invocation call) {
    call.issued(request.messages());
    StoppedStreams.expect(request, call);
    if (suppliesWindow && !call.usedWindow() && !warnedOfWindow.getAndSet(true)) {
      log.warn(
          "A chat memory set after attach displaced the stored window. If that is meant, pass it to"
              + " LongTermMemory.window instead.");
    }
  }
}
