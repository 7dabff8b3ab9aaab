package dev.engram4j.spring;

import java.util.Optional;
import org.springframework.ai.chat.client.ChatClientRequest;
import reactor.core.publisher.Mono;

/**
 * Names the user of a call that passes a conversation id and no user. Without a user, the login
 * decides. A {@link CallerResolver} can give the tenant and zone as well.
 */
@FunctionalInterface
public interface UserResolver {
  /** Returns the user's id. This runs on the thread that calls or subscribes. */
  Optional<String> resolve(ChatClientRequest request);

  /**
   * Returns the user's id for a streamed call, with Reactor's context at hand. Override it if
   * {@link #resolve} blocks, since the subscriber's thread may be an event loop.
   */
  default Mono<String> resolveStreamed(ChatClientRequest request) {
    return Mono.defer(() -> Mono.justOrEmpty(resolve(request)));
  }
}
