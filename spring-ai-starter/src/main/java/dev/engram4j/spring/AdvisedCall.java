package dev.engram4j.spring;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.UserWords;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.spi.tool.ToolCaller;
import io.micrometer.observation.Observation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.execution.ToolExecutionException;

/**
 * One {@code ChatClient} call on its way through the advisor chain, which it translates for a
 * {@link ChatTurn}. Its steps run one after another, though not always on one thread, and may
 * block.
 */
final class AdvisedCall {
  static final String SOURCE = "spring-ai";
  private static final String CONTEXT_KEY = "engram4j_exchange";

  private final AdvisorSettings settings;
  private final MemoryScope scope;
  private final ChatClientRequest request;
  private final TurnObservations observations;
  private final CallParams params;
  private final Transcript transcript;
  private final Query query;
  private final String turnId = UUID.randomUUID().toString();
  private final boolean recalls;
  private final boolean records;
  private final boolean hasBlockAdvisor;
  private final boolean hasForeignWindow;
  private final boolean hasOwnWindow;
  private final boolean mayBeReworded;
  private final WindowKey windowKey;
  private final ChatTurn turn;
  private final ToolTrace trace;
  private final Replay replay;

  private volatile boolean reachedModel;

  /** Whether the model was sent something else in place of the user's words. */
  private volatile boolean wasReplaced;

  private volatile int earlierRounds;

  /** Whether the model's latest round gave a reply, which a later exception might quote. */
  private volatile boolean modelReplied;

  AdvisedCall(
      AdvisorSettings settings,
      Callers.Caller caller,
      ChatClientRequest request,
      Delivery delivery,
      List<? extends Advisor> chain,
      @Nullable Observation parent) {
    this.settings = settings;

    this.request = request;

    windowKey = new WindowKey(caller.scope(), caller.login());
    observations = new TurnObservations(settings.observations(), parent);
    params = new CallParams(request);
    hasForeignWindow = Chains.hasMemoryAdvisor(chain);
    MemoryScope given = caller.scope().orElseThrow();
    scope =
        hasForeignWindow && params.lacksOnlyUser() && given.agent().isEmpty()
            ? WindowKey.placeOf(given)
            : given;
    transcript = Transcript.of(request.prompt().getInstructions());
    List<String> written = Transcript.of(delivery.request().prompt().getInstructions()).userWords();
    List<UserWords> words = transcript.ownWords(written);
    query = params.query(scope, caller.details()).text(ChatText.head(transcript.question(words)));
    recalls = params.allows(EngramParams.RECALL);
    records = params.allows(EngramParams.RECORD);
    hasBlockAdvisor = chain.stream().anyMatch(BlockAdvisor.class::isInstance);
    mayBeReworded = hasBlockAdvisor && Chains.mayReword(chain);

    hasOwnWindow =
        !hasForeignWindow && settings.window().messages() > 0 && scope.conversation().isPresent();
    turn = chat().openTurn(scope, turnId, SOURCE, query, limit());
    trace = new ToolTrace(turn);
    replay = new Replay(settings.placement(), hasBlockAdvisor);
    tell(words, written);
    if (!records) {
      turn.skipFacts(); // A call that stores nothing makes no request to forget either.
    }
    turn.listById();
    if (hasOwnWindow
        || (hasForeignWindow
            && hasBlockAdvisor
            && (Identity.isUnnamed(scope) || Chains.showsHistory(chain)))) {
      turn.followHistory();
    }
    if (!hasOwnWindow) {
      turn.skipWindow();
    }
    delivery.carries(this);
  }

  /** Returns the call that an advisor further out has begun for this request. */
  static Optional<AdvisedCall> of(ChatClientRequest request) {
    return request.context().get(CONTEXT_KEY) instanceof AdvisedCall call
        ? Optional.of(call)
        : Optional.empty();
  }

  /** Returns the request for the rest of the chain, with the window and the tools. */
  ChatClientRequest begin() {
    List<Message> messages = request.prompt().getInstructions();
    if (hasOwnWindow) {
      // A word that an advisor is about to mask must not reach the embedder either.
      List<WindowMessage> stored = mayBeReworded ? turn.window() : brief(messages);
      messages =
          transcript.with(
              WindowRules.trim(stored, settings.window().messages(), WindowMessage::type));
    }
    earlierRounds = Transcript.afterLastUserMessage(messages).size();
    Map<String, @Nullable Object> context = new HashMap<>(request.context());
    context.put(CONTEXT_KEY, this);
    Prompt prompt = new Prompt(messages, options());
    ChatClientRequest begun =
        new ChatClientRequest(hasBlockAdvisor ? prompt : forModel(prompt), context);
    return hasForeignWindow ? windowKey.bind(begun) : begun;
  }

  /** Returns a request as the model is to get it. No advisor further in finds the call again. */
  ChatClientRequest toModel(ChatClientRequest advised) {
    List<Message> messages = advised.prompt().getInstructions();
    if (!reachedModel) {
      followAdvisors(messages);
    }
    reachedModel = true;
    modelReplied = false;
    trace.sawPrompt(messages);
    if (windowKey.wasUsed()) {
      messages = transcript.repairHistory(messages);
    }
    Map<String, @Nullable Object> context = new HashMap<>(advised.context());
    context.remove(CONTEXT_KEY);
    return new ChatClientRequest(
        forModel(new Prompt(messages, advised.prompt().getOptions())), context);
  }

  void modelReplied(boolean replied) {
    modelReplied = replied;
  }

  /** Records the turn of a streamed call. */
  void completeStreamed(AnswerParts streamed) {
    complete(streamed.answer().map(answer -> Answers.without(rounds(), answer)), true);
  }

  /**
   * Records the user's words of a stream that was cancelled and, if asked to, the answer so far.
   */
  void completeStopped(Optional<AssistantMessage> partial) {
    if (settings.keepsStoppedStreams()) {
      String said =
          partial.map(answer -> Answers.text(Answers.without(rounds(), answer))).orElse("");
      complete(Optional.of(new AssistantMessage(said)), false);
    } else if (isRecorded()) {
      observations.record(() -> turn.completePartly("", List.of()));
    }
  }

  /** Records the turn, given its answer: whole, or as far as a stopped stream came. */
  void complete(Optional<AssistantMessage> answer, boolean isWhole) {
    if (!isRecorded() || answer.isEmpty()) {
      return;
    }
    linkWindow();
    List<Message> window = new ArrayList<>();
    if (hasOwnWindow) {
      window.addAll(transcript.forWindow());
      window.addAll(rounds());
      // Some providers refuse a history that holds an empty answer.
      answer.filter(Answers::hasContent).ifPresent(window::add);
    }
    String said = Answers.text(answer.get());
    boolean isFinal = isWhole && !answer.get().hasToolCalls();
    List<WindowMessage> added = MessageCodec.encode(window);
    observations.record(
        () -> isFinal ? turn.complete(said, added) : turn.completePartly(said, added));
  }

  /**
   * Records the steps of a run that broke off. Spring AI has no type for a guardrail's exception,
   * so any that follows a reply and is not a tool's is treated as one.
   */
  void fail(Throwable cause) {
    if (records && turn.hasSteps()) {
      boolean mayQuoteReply = modelReplied && !(cause instanceof ToolExecutionException);
      observations.record(() -> turn.fail(cause, mayQuoteReply));
    }
  }

  /** Returns a response whose context tells what memory did for it. */
  ChatClientResponse annotate(ChatClientResponse response) {
    Map<String, @Nullable Object> context = new HashMap<>(response.context());
    context.remove(CONTEXT_KEY);
    context.put(EngramParams.SCOPE, scope);
    turn.recollection().ifPresent(found -> context.put(EngramParams.RECOLLECTION, found));
    if (records && !turn.isTemporary()) {
      context.put(EngramParams.TURN_ID, turnId);
    }
    return new ChatClientResponse(response.chatResponse(), context);
  }

  /**
   * A message that an advisor has kept from the model is left out, or it would reach the model
   * later, as a memory.
   */
  private boolean isRecorded() {
    return records && !wasReplaced && (reachedModel || !hasBlockAdvisor);
  }

  /** Takes the user's messages as the caller wrote them, before the advisors further out. */
  private void tell(List<UserWords> words, List<String> written) {
    List<String> messages = transcript.userWords();
    for (int i = 0; i < messages.size(); i++) {
      turn.userSaid(messages.get(i), words.get(i), null);
      if (written.size() == messages.size() && !messages.get(i).contains(written.get(i))) {
        turn.sent(written.get(i), messages.get(i));
      }
    }
    if (params.asksForStructuredOutput()) {
      turn.answersWithData();
    }
  }

  /** Takes over what the advisors further in have made of the user's words and of the window. */
  private void followAdvisors(List<Message> messages) {
    List<String> written = transcript.userWords();
    String sent = CompactedMessages.SHAPE.lastWords(messages);
    wasReplaced =
        RagPrompts.refuses(sent) || !written.stream().allMatch(one -> turn.sent(one, sent));
    linkWindow();
  }

  /** Lets erasure reach a memory advisor's window, once that has turned out to be in our store. */
  private void linkWindow() {
    windowKey.window().filter(any -> windowKey.wasUsed()).ifPresent(turn::linkWindow);
  }

  private Chat chat() {
    if (!params.isTemporary()) {
      return settings.chat();
    }
    if (hasForeignWindow) {
      throw new IllegalArgumentException(
          "A call with "
              + EngramParams.TEMPORARY
              + " has one of Spring AI's memory advisors, which would keep its messages. Leave that advisor out: a temporary chat has a window of its own.");
    }
    return settings.chat().temporary();
  }

  /** Recalls what these messages do not say already, and returns the window if it is ours. */
  private List<WindowMessage> brief(List<Message> messages) {
    boolean asks = recalls && !wasReplaced && !turn.isTemporary() && transcript.hasQuestion();
    Set<String> sent = Transcript.historyTexts(messages);
    if (asks) {
      return observations.recall(turn, sent);
    }
    turn.skipRecall();
    return turn.begin(sent);
  }

  /**
   * Another advisor bounds its own window, and messages that a call brings are not ours to drop.
   */
  private WindowLimit limit() {
    if (hasForeignWindow) {
      return WindowLimit.none();
    }
    return transcript.lead().isEmpty() ? settings.window() : settings.window().keepingMessages();
  }

  /** Returns a prompt within its tokens, and with the block. */
  private Prompt forModel(Prompt prompt) {
    // Recall may have waited until here, where the final words and any other history are in sight.
    if (!turn.hasBegun()) {
      brief(hasOwnWindow ? request.prompt().getInstructions() : prompt.getInstructions());
    }
    List<Message> fitted = turn.fit(prompt.getInstructions(), CompactedMessages.SHAPE);
    return replay.prepare(new Prompt(fitted, prompt.getOptions()), turn.block());
  }

  private @Nullable ChatOptions options() {
    List<MemoryTool> offered = new ArrayList<>();
    ToolAccess access = params.tools().orElse(settings.tools());
    if (recalls && access != ToolAccess.NONE) {
      offered.addAll(MemoryTool.reading());
    }
    if (records && access == ToolAccess.WRITE) {
      offered.addAll(MemoryTool.writing(turn.recordsSteps()));
    }
    ToolCaller caller = new MemoryToolCallback.Caller(settings.memory(), turn, query);
    ChatOptions options =
        SpringAiCompat.withTools(
            request.prompt().getOptions(),
            offered.stream()
                .<ToolCallback>map(tool -> new MemoryToolCallback(tool, caller))
                .toList());
    boolean traces = turn.recordsSteps() || (hasOwnWindow && SpringAiCompat.MODEL_RUNS_TOOLS);
    return records && traces ? trace.watch(options) : options;
  }

  private List<Message> rounds() {
    return trace.rounds().stream()
        .skip(earlierRounds)
        .map(CompactedMessages.SHAPE::withoutCures)
        .toList();
  }
}
