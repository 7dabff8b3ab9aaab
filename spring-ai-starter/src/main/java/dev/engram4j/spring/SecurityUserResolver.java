package dev.engram4j.spring;

import java.util.Optional;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.security.authentication.AuthenticationTrustResolver;
import org.springframework.security.authentication.AuthenticationTrustResolverImpl;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Mono;

/**
 * Takes the user from Spring Security. The anonymous principal, which all visitors share, is none.
 */
final class SecurityUserResolver implements UserResolver {
  private final AuthenticationTrustResolver trust = new AuthenticationTrustResolverImpl();

  @Override
  public Optional<String> resolve(ChatClientRequest request) {
    return userOf(SecurityContextHolder.getContext());
  }

  @Override
  public Mono<String> resolveStreamed(ChatClientRequest request) {
    // The reactive context, where there is one, has the last word: its thread may be anybody's.
    return Mono.defer(
        () ->
            ReactiveSecurityContextHolder.getContext()
                .map(this::userOf)
                .defaultIfEmpty(resolve(request))
                .flatMap(Mono::justOrEmpty));
  }

  private Optional<String> userOf(SecurityContext context) {
    return Optional.ofNullable(context.getAuthentication())
        .filter(trust::isAuthenticated)
        .map(Authentication::getName);
  }
}
