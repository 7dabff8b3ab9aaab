package dev.engram4j.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import dev.engram4j.spi.tool.MemoryTool;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives LangChain4j services long-term memory.
 *
 * <pre>{@code
 * Assistant assistant =
 *     LongTermMemory.of(memory).attach(AiServices.builder(Assistant.class).chatModel(model)).build();
 * assistant.chat(MemoryScope.user("ann").conversation("monday"), "I'm allergic to peanuts.");
 * }</pre>
 *
 * <p>A {@link MemoryScope} as {@code @MemoryId} names user and conversation; see {@link #scopeOf}
 * for other ids. Immutable and thread-safe: each setting returns a changed copy. The {@link Engram}
 * remains the caller's to close.
 */
public final class LongTermMemory {
  /** What a {@link #scopeResolver} answers for a call that must get no memory. */
  public static final MemoryScope NOBODY = MemoryScope.visitor("default");

  private final ScopeRules scopes;
  private final TurnFactory turns;
  private final Attachment.Options options;

  /** Shared by all copies, since one copy's store may see the answer to another's question. */
  private final OpenTurns openTurns;

  private LongTermMemory(
      ScopeRules scopes, TurnFactory turns, Attachment.Options options, OpenTurns openTurns) {
    this.scopes = scopes;
    this.turns = turns;
    this.options = options;
    this.openTurns = openTurns;
  }

  /** Returns the default settings for a memory, which may be a proxy. */
  public static LongTermMemory of(Engram memory) {
    Chat chat = Chat.of(requireNonNull(memory, "memory"));
    Identity identity =
        new Identity(
            "Add a @MemoryId parameter, such as MemoryScope.user(id).conversation(id), or set"
                + " LongTermMemory.defaultUser (engram4j.default-user on Spring Boot) if the application has one user.");
    return new LongTermMemory(
        new ScopeRules(identity),
        new TurnFactory(
            memory, chat, null, (scope, query) -> query, (scope, found) -> {}, scope -> false),
        new Attachment.Options(WindowLimit.defaults(), null, (request, memoryId) -> request, false),
        new OpenTurns());
  }

  /**
   * Makes a service recall before each call and record each completed one, and returns the builder.
   *
   * <p>The builder's retriever, tools, guardrails and listeners are left alone. So are its chat
   * memory and its request transformer.
   *
   * <p>If memory is late or down, a call of the service goes on without it, unless turns are set to
   * fail; then it throws {@link dev.engram4j.EngramException}.
   *
   * @throws IllegalStateException if long-term memory is already attached to the builder
   */
  public <T> AiServices<T> attach(AiServices<T> builder) {
    Attachment.attach(requireNonNull(builder, "builder"), scopes, turns, options, openTurns, true);
    return builder;
  }

  /**
   * Sets how many recent messages are kept for the next prompt; 20 by default. Whole turns are
   * dropped, never the latest one, and the system message does not count. Unless {@link
   * #windowTokens} is set too, none of these messages is dropped for its size.
   *
   * @throws IllegalArgumentException if the number is less than 1
   */
  public LongTermMemory window(int maxMessages) {
    if (maxMessages < 1) {
      throw new IllegalArgumentException(
          "The window must hold at least one message, not " + maxMessages + ".");
    }
    return with(options.with(options.size().messages(maxMessages)));
  }

  /**
   * Sets how many tokens a request's messages may take, within a tool loop too; 24,000 by default.
   * When they would take more, old tool results shrink to stubs and old turns are dropped. The
   * system message, the user's message and the words of the turn before it are never cut. Unless
   * {@link #window(int)} is set too, the number of messages is then not limited.
   *
   * @throws IllegalArgumentException if the number is less than 1,000
   */
  public LongTermMemory windowTokens(int maxTokens) {
    return with(options.with(options.size().tokens(maxTokens)));
  }

  /**
   * Sets whether {@link #attach} keeps the answer, as far as it came, of a {@code TokenStream} that
   * is cancelled. By default only the user's words are kept.
   */
  public LongTermMemory keepStoppedStreams(boolean keep) {
    return with(
        new Attachment.Options(options.size(), options.windows(), options.transformer(), keep));
  }

  /** Has {@link #attach} use the application's window, and add only long-term memory. */
  public LongTermMemory window(ChatMemoryProvider provider) {
    requireNonNull(provider, "provider");
    return with(
        new Attachment.Options(
            options.size(), provider, options.transformer(), options.keepsStoppedStreams()));
  }

  /**
   * Has {@link #attach} apply the application's request transformer. It is given the request with
   * the recalled block in it, and the memory id.
   */
  public LongTermMemory requestTransformer(
      BiFunction<ChatRequest, Object, ChatRequest> transformer) {
    requireNonNull(transformer, "transformer");
    return with(
        new Attachment.Options(
            options.size(), options.windows(), transformer, options.keepsStoppedStreams()));
  }

  /**
   * Maps memory ids that are not scopes to their owner, or to null for the usual rule. If the scope
   * has no conversation, the id becomes that. With {@link #attach} the resolver runs on the
   * caller's thread.
   */
  public LongTermMemory scopeResolver(Function<Object, @Nullable MemoryScope> resolver) {
    requireNonNull(resolver, "resolver");
    return with(scopes.withResolver(resolver));
  }

  /**
   * Keeps plain ids apart for each principal that is signed in, without taking it for a user. With
   * {@link #attach} the supplier runs on the caller's thread.
   */
  public LongTermMemory principal(Supplier<Optional<String>> signedIn) {
    return with(scopes.withPrincipal(requireNonNull(signedIn, "signedIn")));
  }

  /**
   * Gives every call that names no owner to this user. Only for an application with one user.
   *
   * @throws IllegalArgumentException if the id is blank or too long
   */
  public LongTermMemory defaultUser(String id) {
    return with(scopes.withDefaultUser(MemoryScope.user(id)));
  }

  /**
   * Runs every call under this agent, whose memories the owner's other agents do not see.
   *
   * @throws IllegalArgumentException if the id is blank or too long
   */
  public LongTermMemory agent(String id) {
    MemoryScope.user("anyone").agent(id); // Refuses a bad id now, and not in the first call.
    return with(scopes.withAgent(id));
  }

  /** Uses this profile in place of the memory's own. */
  public LongTermMemory profile(RecallProfile profile) {
    requireNonNull(profile, "profile");
    return withRecall(profile, turns.queries(), turns.onRecall());
  }

  /**
   * Also recalls from a shared space. One that names no tenant is read in the caller's tenant.
   *
   * @throws IllegalArgumentException if the scope is not a shared space
   */
  public LongTermMemory alsoRead(MemoryScope space) {
    if (space.ownerKind() != MemoryScope.OwnerKind.SHARED) {
      throw new IllegalArgumentException(
          "Only a shared space can also be read, not " + space + ".");
    }
    return queries(
        (scope, query) ->
            query.alsoRead(
                space.tenant().isPresent()
                    ? space
                    : scope.tenant().map(space::tenant).orElse(space)));
  }

  /**
   * Adjusts each query, as to set the user's time zone or a filter. Adjustments add up. The query's
   * zone is also that of the turn's episodes, and its profile decides whether steps are recorded,
   * so the {@link #chatMemoryStore} calls the adjustment too. What it throws fails the call.
   */
  public LongTermMemory queries(BiFunction<MemoryScope, Query, Query> adjustment) {
    requireNonNull(adjustment, "adjustment");
    BiFunction<MemoryScope, Query, Query> earlier = turns.queries();
    return withRecall(
        turns.profile(),
        (scope, query) -> adjustment.apply(scope, earlier.apply(scope, query)),
        turns.onRecall());
  }

  /**
   * Makes some conversations temporary: nothing is recalled or stored in them, the memory tools do
   * nothing, and each has a window of its own on this instance's heap, until it has been idle for
   * an hour or room runs out. A window that the application supplies is its own to discard.
   *
   * <p>The test is asked several times in a call, on any thread, so it must go by the scope alone.
   */
  public LongTermMemory temporaryWhen(Predicate<MemoryScope> conversations) {
    requireNonNull(conversations, "conversations");
    var changed =
        new TurnFactory(
            turns.memory(),
            turns.chat(),
            turns.profile(),
            turns.queries(),
            turns.onRecall(),
            conversations);
    return new LongTermMemory(scopes, changed, options, openTurns);
  }

  /** Tells the application what was recalled for each call, before the model is asked. */
  public LongTermMemory onRecall(BiConsumer<MemoryScope, Recollection> listener) {
    requireNonNull(listener, "listener");
    return withRecall(turns.profile(), turns.queries(), turns.onRecall().andThen(listener));
  }

  /**
   * Returns the tools {@code memory_recall}, {@code memory_get_fact} and {@code
   * memory_list_recent}. They work in the scope of the call, whatever the model asks for.
   */
  public Map<ToolSpecification, ToolExecutor> readTools() {
    return MemoryToolExecutor.of(scopes, turns, MemoryTool.reading());
  }

  /**
   * Returns the {@link #readTools} with {@code memory_remember}, {@code memory_set_fact} and {@code
   * memory_forget}, and with {@code memory_scratchpad} if a {@link #profile} that records steps has
   * been set here.
   */
  public Map<ToolSpecification, ToolExecutor> readWriteTools() {
    RecallProfile profile = turns.profile();
    List<MemoryTool> writing = MemoryTool.writing(profile != null && profile.recordsSteps());
    return MemoryToolExecutor.of(
        scopes, turns, Stream.concat(MemoryTool.reading().stream(), writing.stream()).toList());
  }

  /**
   * Returns a store for LangChain4j's own chat memories. It keeps their windows and records each
   * finished turn, but it sees less of a call than {@link #attach} does, and it throws if the
   * memory is unavailable.
   */
  public ChatMemoryStore chatMemoryStore() {
    return windowStore();
  }

  /**
   * Returns windows on the {@link #chatMemoryStore}, bounded by {@link #window(int)} and {@link
   * #windowTokens}. Their messages are as a model is to get them, so a tool's result may be a stub.
   */
  public ChatMemoryProvider chatMemoryProvider() {
    WindowStore store = windowStore();
    return memoryId -> new StoredWindow(memoryId, store, options.size(), true);
  }

  /** Returns a retriever whose one content is the recalled block. It records nothing. */
  public ContentRetriever contentRetriever() {
    return new MemoryRetriever(scopes, turns, openTurns, options.size());
  }

  /**
   * Returns the scope in which calls with a memory id run, as is needed to export or erase it.
   *
   * <p>A {@link MemoryScope} stands for itself. Any other id goes to the {@link #scopeResolver},
   * then names a conversation of the {@link #defaultUser}, or else a visitor and that visitor's
   * conversation, which each service has to itself; the scope that is returned reaches them all.
   * LangChain4j's {@code "default"} id names nobody, nor does one that Quarkus makes up.
   *
   * @throws IllegalArgumentException if the id has no {@code toString} of its own, and so would not
   *     be the same after a restart
   */
  public Optional<MemoryScope> scopeOf(Object memoryId) {
    return scopes.lastingScopeOf(requireNonNull(memoryId, "memoryId"));
  }

  /** Like {@link #scopeOf(Object)}, within one service. The result can serve as a memory id. */
  public Optional<MemoryScope> scopeOf(Class<?> service, Object memoryId) {
    return with(scopes.inService(service.getName())).scopeOf(memoryId);
  }

  /**
   * Takes back a conversation's last turn, for "edit" and "regenerate", and returns it. In a
   * {@linkplain #temporaryWhen temporary} chat the turn leaves the window, and nothing is returned.
   *
   * @throws IllegalArgumentException if the id names an owner but no conversation
   * @throws dev.engram4j.EngramException if the store fails
   * @see Turn#retract
   */
  public Optional<Turn> retractLastTurn(Object memoryId) {
    Optional<MemoryScope> conversation = scopeOf(memoryId).map(LongTermMemory::requireConversation);
    if (conversation.filter(turns::isTemporary).isPresent()) {
      Windows windows = turns.chatOf(conversation.get()).windows();
      windows.withId(conversation.get().conversation().orElseThrow()).stream()
          .filter(held -> Identity.reaches(conversation.get(), held))
          .forEach(held -> dropLastTurn(windows, held));
      return Optional.empty();
    }
    Optional<Turn> last = conversation.flatMap(scope -> turns.memory().episodes(scope).lastTurn());
    last.ifPresent(Turn::retract);
    return last;
  }

  /** Like {@link #attach}, for an agent of a workflow: see {@link LongTermAgents#agentBuilder}. */
  void attachAgent(AiServices<?> builder, String defaultName) {
    LongTermMemory named = scopes.agent() == null ? agent(defaultName) : this;
    Attachment.attach(builder, named.scopes, turns, options, openTurns, false);
  }

  WindowStore windowStore() {
    return new WindowStore(scopes, turns, openTurns);
  }

  WindowLimit windowLimit() {
    return options.size();
  }

  private static void dropLastTurn(Windows windows, MemoryScope conversation) {
    List<WindowMessage> window = windows.read(conversation);
    int asked =
        window.stream().map(WindowMessage::type).toList().lastIndexOf(WindowMessage.Type.USER);
    if (asked >= 0) {
      windows.replace(conversation, window.subList(0, asked));
    }
  }

  private static MemoryScope requireConversation(MemoryScope scope) {
    if (scope.conversation().isEmpty()) {
      throw new IllegalArgumentException(
          "Name the conversation whose last turn to retract; " + scope + " has none.");
    }
    return scope;
  }

  private LongTermMemory with(ScopeRules changed) {
    return new LongTermMemory(changed, turns, options, openTurns);
  }

  private LongTermMemory with(Attachment.Options changed) {
    return new LongTermMemory(scopes, turns, changed, openTurns);
  }

  private LongTermMemory withRecall(
      @Nullable RecallProfile profile,
      BiFunction<MemoryScope, Query, Query> queries,
      BiConsumer<MemoryScope, Recollection> onRecall) {
    var changed =
        new TurnFactory(
            turns.memory(), turns.chat(), profile, queries, onRecall, turns.temporary());
    return new LongTermMemory(scopes, changed, options, openTurns);
  }
}
