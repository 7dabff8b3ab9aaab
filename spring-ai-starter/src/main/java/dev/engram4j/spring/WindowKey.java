package dev.engram4j.spring;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.boot.Login;
import dev.engram4j.spi.chat.Identity;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;

/**
 * Tells our {@code ChatMemory} whose window a memory advisor asks for. The advisor hands on nothing
 * but the conversation's id, on any thread, so each call gets a string of its own for that id and
 * is known by that very object. Other advisors and other stores see the id that they always saw.
 */
final class WindowKey {
  private static final Cache<String, WindowKey> BY_ID = Caffeine.newBuilder().weakKeys().build();

  private final Optional<MemoryScope> window;
  private final Login login;
  private volatile boolean wasUsed;

  /** Takes the call's scope, or none if it must have no window. All agents share one. */
  WindowKey(Optional<MemoryScope> scope, Login login) {
    this.window =
        scope
            .flatMap(call -> call.conversation().map(call.owner()::conversation))
            .map(WindowKey::placeOf);
    this.login = login;
  }

  /**
   * Returns where a chat under a memory advisor is kept. Without a user, a client that has no such
   * advisor may be another party to the conversation, as staff are, and must not share it.
   */
  static MemoryScope placeOf(MemoryScope conversation) {
    return Identity.isUnnamed(conversation)
        ? Identity.inService(conversation, "ChatMemory")
        : conversation;
  }

  /** Returns whether a place belongs to Spring AI, and not to a service of another framework. */
  static boolean isOurs(MemoryScope place) {
    return !Identity.isInService(place) || place.equals(placeOf(place));
  }

  /** Returns the key of the call to which an id belongs. */
  static Optional<WindowKey> use(String conversationId) {
    Optional<WindowKey> key = Optional.ofNullable(BY_ID.getIfPresent(conversationId));
    key.ifPresent(found -> found.wasUsed = true);
    return key;
  }

  /** Returns the request with an id that leads to this key, if it names a conversation. */
  ChatClientRequest bind(ChatClientRequest request) {
    Map<String, @Nullable Object> context = new HashMap<>(request.context());
    new CallParams(request)
        .conversationId()
        .map(id -> String.valueOf(id.toCharArray()))
        .ifPresent(
            id -> {
              BY_ID.put(id, this);
              context.put(EngramParams.CONVERSATION_ID, id);
            });
    return new ChatClientRequest(request.prompt(), context);
  }

  Optional<MemoryScope> window() {
    return window;
  }

  Login login() {
    return login;
  }

  /** Returns whether the advisor's window has turned out to be in our store. */
  boolean wasUsed() {
    return wasUsed;
  }
}
