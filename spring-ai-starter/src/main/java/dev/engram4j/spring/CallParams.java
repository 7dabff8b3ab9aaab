package dev.engram4j.spring;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.spi.chat.Identity;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientAttributes;
import org.springframework.ai.chat.client.ChatClientRequest;

/** Reads a call's advisor parameters. A value that makes no sense is refused by name. */
final class CallParams {
  /** The parameter by which Spring AI's sessions name the user. */
  static final String SESSION_USER_ID = "chat_memory_user_id";

  private final Map<String, ? extends @Nullable Object> values;

  CallParams(ChatClientRequest request) {
    this.values = request.context();
  }

  /** Returns whether the call names a conversation but not whose it is. */
  boolean lacksOnlyUser() {
    return !namesOwner() && given(EngramParams.CONVERSATION_ID).isPresent();
  }

  boolean namesOwner() {
    return values.containsKey(EngramParams.SCOPE)
        || user().isPresent()
        || sessionUser().isPresent();
  }

  Optional<MemoryScope> wholeScope() {
    Optional<MemoryScope> whole = typed(EngramParams.SCOPE, MemoryScope.class);
    if (whole.isPresent() && given(EngramParams.USER_ID).isPresent()) {
      throw new IllegalArgumentException(
          "A call passed both "
              + EngramParams.SCOPE
              + " and "
              + EngramParams.USER_ID
              + ". Pass one of them.");
    }
    return whole;
  }

  /** Returns the call's place within an owner, with the caller's tenant where it names none. */
  MemoryScope within(MemoryScope owner, CallerDetails caller) {
    return Optional.of(conversationId().map(owner::conversation).orElse(owner))
        .map(
            scope ->
                id(EngramParams.TENANT_ID)
                    .or(scope::tenant)
                    .or(caller::tenant)
                    .map(scope::tenant)
                    .orElse(scope))
        .map(scope -> id(EngramParams.AGENT_ID).map(scope::agent).orElse(scope))
        .map(scope -> id(EngramParams.TOPIC).map(scope::topic).orElse(scope))
        .orElseThrow();
  }

  /** Returns the conversation id as Spring AI's own memory advisors read it. */
  Optional<String> conversationId() {
    return given(EngramParams.CONVERSATION_ID);
  }

  /** Returns every setting of the call's recall, as a query that still lacks its text. */
  Query query(MemoryScope scope, CallerDetails caller) {
    Query query = typed(EngramParams.QUERY, Query.class).orElseGet(() -> Query.of(""));
    query = profile().map(query::profile).orElse(query);
    query = zone().or(query::zone).or(caller::zone).map(query::zone).orElse(query);
    Object spaces = values.get(EngramParams.SHARED_SPACES);
    if (spaces != null) {
      for (Object id : spaces instanceof Collection<?> many ? many : List.of(spaces)) {
        MemoryScope space = MemoryScope.shared(idOf(EngramParams.SHARED_SPACES, id));
        query = query.alsoRead(scope.tenant().map(space::tenant).orElse(space));
      }
    }
    return query;
  }

  /** Returns whether a switch, which is on by default, was left on. */
  boolean allows(String name) {
    return flag(name).orElse(true);
  }

  boolean isTemporary() {
    return flag(EngramParams.TEMPORARY).orElse(false);
  }

  Optional<ToolAccess> tools() {
    return choice(
        EngramParams.TOOLS,
        Map.of("none", ToolAccess.NONE, "read", ToolAccess.READ, "write", ToolAccess.WRITE));
  }

  /** Returns whether the call asks for an entity. */
  boolean asksForStructuredOutput() {
    return values.containsKey(ChatClientAttributes.OUTPUT_FORMAT.getKey())
        || values.containsKey(ChatClientAttributes.STRUCTURED_OUTPUT_SCHEMA.getKey());
  }

  Optional<String> user() {
    return given(EngramParams.USER_ID);
  }

  Optional<String> sessionUser() {
    return given(SESSION_USER_ID);
  }

  private Optional<Boolean> flag(String name) {
    return choice(name, Map.of("true", true, "false", false));
  }

  private Optional<RecallProfile> profile() {
    return values.get(EngramParams.PROFILE) instanceof RecallProfile profile
        ? Optional.of(profile)
        : choice(
            EngramParams.PROFILE,
            Map.of("chatbot", RecallProfile.chatbot(), "agent", RecallProfile.agent()));
  }

  private Optional<ZoneId> zone() {
    try {
      return id(EngramParams.ZONE).map(ZoneId::of);
    } catch (DateTimeException e) {
      throw refusal(EngramParams.ZONE, "a time zone such as Europe/Paris", e);
    }
  }

  private <T> Optional<T> choice(String name, Map<String, T> choices) {
    Object value = values.get(name);
    if (value == null) {
      return Optional.empty();
    }
    T chosen = choices.get(value.toString().strip().toLowerCase(Locale.ROOT));
    if (chosen == null) {
      throw refusal(name, "one of " + new TreeSet<>(choices.keySet()), null);
    }
    return Optional.of(chosen);
  }

  private <T> Optional<T> typed(String name, Class<T> type) {
    Object value = values.get(name);
    if (value != null && !type.isInstance(value)) {
      throw refusal(name, "a " + type.getName(), null);
    }
    return Optional.ofNullable(type.cast(value));
  }

  private Optional<String> given(String name) {
    return id(name).filter(Identity::isGiven);
  }

  private Optional<String> id(String name) {
    Object value = values.get(name);
    return value == null ? Optional.empty() : Optional.of(idOf(name, value));
  }

  private static String idOf(String name, Object value) {
    String id = value.toString();
    if (id.equals(value.getClass().getName() + "@" + Integer.toHexString(value.hashCode()))) {
      throw refusal(
          name,
          "the same after a restart, but "
              + value.getClass().getName()
              + " has no toString of its own. Pass a string, a number or a UUID",
          null);
    }
    return id;
  }

  private static IllegalArgumentException refusal(
      String name, String expected, @Nullable Throwable cause) {
    return new IllegalArgumentException(
        "The advisor parameter " + name + " must be " + expected + ".", cause);
  }
}
