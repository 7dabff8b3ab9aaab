package dev.engram4j.langchain4j;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.internal.chat.ChatGateway;
import dev.engram4j.internal.chat.ChatGateway.Briefing;
import dev.engram4j.internal.chat.CompletedTurn;
import dev.engram4j.internal.chat.Identity;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.model.chat.request.ChatRequest;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one {@link LongTermMemory}, and what follows from them. Fields change only in a
 * fresh copy, which its holder then publishes through a final field.
 */
final class Setup implements Cloneable {
  /** The source of all that this adapter writes. */
  static final String SOURCE = "langchain4j";

  final Engram memory;
  final ChatGateway gateway;
  final OpenTurns openTurns = new OpenTurns();
  private final Identity identity =
      new Identity(
          "Add a @MemoryId parameter, such as MemoryScope.user(id).conversation(id), or set"
              + " LongTermMemory.defaultUser if the application has one user.");

  int maxMessages = 20;
  @Nullable ChatMemoryProvider windows;
  BiFunction<ChatRequest, Object, ChatRequest> transformer = (request, memoryId) -> request;
  Function<Object, @Nullable MemoryScope> resolver = memoryId -> null;
  @Nullable MemoryScope defaultUser;
  @Nullable String agent;
  @Nullable RecallProfile profile;
  BiFunction<MemoryScope, Query, Query> queries = (scope, query) -> query;
  BiConsumer<MemoryScope, Recollection> onRecall = (scope, found) -> {};
  boolean yieldsFacts = true;

  Setup(Engram memory) {
    this.memory = memory;
    this.gateway = ChatGateway.of(memory);
  }

  Setup with(Consumer<Setup> change) {
    try {
      Setup copy = (Setup) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  Optional<MemoryScope> scopeOf(Object memoryId) {
    Optional<MemoryScope> scope =
        memoryId instanceof MemoryScope given ? Optional.of(given) : resolve(memoryId);
    String name = agent;
    return name == null ? scope : scope.map(found -> found.agent(name));
  }

  /** Returns the scope for a window that the application wired itself, and so must get. */
  Optional<MemoryScope> conversationOf(Object memoryId) {
    return scopeOf(memoryId)
        .map(scope -> scope.conversation(scope.conversation().orElse("default")));
  }

  boolean recordsSteps(MemoryScope scope) {
    return (profile == null ? gateway.profile(scope) : profile).recordsSteps();
  }

  Query adjust(MemoryScope scope, Query query) {
    return queries.apply(scope, profile == null ? query : query.profile(profile));
  }

  /** Recalls for a user's words, within the turn's deadline. */
  Briefing brief(MemoryScope scope, String words, boolean withWindow, Set<String> sent) {
    Query query = adjust(scope, Query.of(CompletedTurn.clip(words)));
    Briefing briefing = gateway.before(scope, query, withWindow, sent);
    briefing.recollection().ifPresent(found -> onRecall.accept(scope, found));
    return briefing;
  }

  private Optional<MemoryScope> resolve(Object memoryId) {
    MemoryScope resolved = resolver.apply(memoryId);
    if (resolved != null && resolved.conversation().isPresent()) {
      return Optional.of(resolved);
    }
    String id = MemoryIds.text(memoryId);
    MemoryScope owner = resolved == null ? defaultUser : resolved;
    if (owner == null) {
      return identity.resolve(null, id);
    }
    return Optional.of(id.isBlank() ? owner : owner.conversation(id));
  }
}
