package dev.engram4j.spring;

import dev.engram4j.MemoryScope;
import dev.engram4j.boot.Login;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the windows for Spring AI's memory interfaces, which know only a conversation's id. Within
 * a call that is the {@linkplain WindowKey call's own}. Outside one it is the login's, or else that
 * of the only owner who has used the id.
 */
record ConversationScopes(
    Chat chat, Identity identity, @Nullable String defaultUser, boolean usersFromSecurity) {
  private static final Logger log = LoggerFactory.getLogger(EngramChatMemory.class);

  /** Returns the window to read or add to. This may call the store, with no deadline. */
  Optional<MemoryScope> windowOf(String id) {
    return windowOf(id, Login.current());
  }

  /** Like {@link #windowOf(String)}, as a part of a chat. Empty if the store is late or down. */
  Optional<MemoryScope> windowInChat(String id) {
    Login login = Login.current();
    return WindowKey.use(id)
        .map(WindowKey::window)
        .orElseGet(() -> chat.byDeadline(() -> windowOf(id, login)).flatMap(found -> found));
  }

  private Optional<MemoryScope> windowOf(String id, Login login) {
    Optional<WindowKey> key = WindowKey.use(id);
    if (key.isPresent()) {
      return key.get().window();
    }
    if (!Identity.isGiven(id)) {
      return ofNoId(id);
    }
    List<MemoryScope> reached = reach(placesOf(id), id, login);
    boolean isAmbiguous = ownersOf(reached) > 1;
    if (isAmbiguous) {
      log.warn(
          "Several owners have a conversation of one id, and nobody is signed in. Use the methods of EngramChatMemory that take a scope.");
    }
    return reached.stream()
        .filter(place -> !isAmbiguous && !chat.windows().read(place).isEmpty())
        .findFirst()
        .or(() -> login.ownerOf(id, usersFromSecurity, null))
        .or(() -> Optional.of(Identity.unnamed(null, id)));
  }

  /**
   * Clears the caller's conversation, and every one with the id that named no user: to the
   * application those are one, whoever was signed in.
   */
  void clear(String id) {
    Optional<WindowKey> key = WindowKey.use(id);
    if (!Identity.isGiven(id)) {
      ofNoId(id).ifPresent(chat.windows()::clear);
      return;
    }
    List<MemoryScope> all = placesOf(id);
    Stream.concat(
            key.map(call -> call.window().stream())
                .orElseGet(() -> reach(all, id, Login.current()).stream()),
            all.stream().filter(Identity::isUnnamed))
        .distinct()
        .forEach(chat.windows()::clear);
  }

  /**
   * Moves into a call's empty window what was saved under its id before anybody chatted: an opening
   * that the application has added, or a history that was stored without its owner.
   *
   * @return the messages that were moved
   */
  List<WindowMessage> claim(String id) {
    WindowKey key = WindowKey.use(id).orElse(null);
    if (key == null || key.window().isEmpty()) {
      return List.of();
    }
    MemoryScope own = key.window().get();
    Windows windows = chat.windows();
    for (String principal : Arrays.asList(key.login().userId().orElse(null), null)) {
      MemoryScope saved = Identity.unnamed(principal, id);
      List<WindowMessage> messages = saved.equals(own) ? List.of() : windows.read(saved);
      if (!messages.isEmpty()
          && !windows.holdsTurns(saved)
          && (saved.owner().equals(own.owner()) || !windows.hasEpisodes(saved))) {
        windows.listById(own);
        windows.append(own, messages, Integer.MAX_VALUE);
        windows.replace(saved, List.of());
        return messages;
      }
    }
    return List.of();
  }

  /** Returns the conversations with an id, a memory advisor's window first. */
  private List<MemoryScope> placesOf(String id) {
    return chat.windows().withId(id).stream()
        .filter(WindowKey::isOurs)
        .sorted(Comparator.comparing(place -> !Identity.isInService(place)))
        .toList();
  }

  private List<MemoryScope> reach(List<MemoryScope> all, String id, Login login) {
    List<MemoryScope> own = all.stream().filter(place -> isOf(login, place, id)).toList();
    if (!own.isEmpty()) {
      return own;
    }
    if (!login.isKnown() || (!usersFromSecurity && ownersOf(all) == 1)) {
      return all;
    }
    MemoryScope unclaimed = Identity.unnamed(null, id);
    return all.contains(unclaimed) && !chat.windows().hasEpisodes(unclaimed)
        ? List.of(unclaimed)
        : List.of();
  }

  private boolean isOf(Login login, MemoryScope place, String id) {
    String owner = place.ownerId();
    if (place.ownerKind() == MemoryScope.OwnerKind.USER) {
      return usersFromSecurity ? login.userId().equals(Optional.of(owner)) : login.isCalled(owner);
    }
    return login.isKnown()
        && owner.equals(Identity.unnamed(login.userId().orElse(null), id).ownerId());
  }

  /** Returns nothing for the id that all callers share, unless there is only one user. */
  private Optional<MemoryScope> ofNoId(String id) {
    return defaultUser == null || id.isBlank()
        ? identity.resolve(null, id)
        : Optional.of(MemoryScope.user(defaultUser).conversation(id));
  }

  private static long ownersOf(List<MemoryScope> places) {
    return places.stream().map(MemoryScope::owner).distinct().count();
  }
}
