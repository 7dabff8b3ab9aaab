package dev.engram4j.spring;

import dev.engram4j.MemoryScope;
import dev.engram4j.boot.Login;
import dev.engram4j.spi.chat.Identity;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.ai.chat.client.ChatClientRequest;
import reactor.core.publisher.Mono;

/** Decides whose call it is: by its parameters, the resolvers, the login and the default user. */
record Callers(
    Identity identity,
    CallerResolver details,
    UserResolver users,
    @Nullable String defaultUser,
    boolean usersFromSecurity,
    AtomicBoolean warned) {
  private static final Logger log = LoggerFactory.getLogger(EngramAdvisor.class);

  /**
   * Who is calling.
   *
   * @param scope empty if the call gets no memory
   */
  record Caller(Optional<MemoryScope> scope, CallerDetails details, Login login) {}

  Caller of(ChatClientRequest request, Login login) {
    CallParams params = new CallParams(request);
    CallerDetails known = useMemory(params) ? details.resolve(request) : CallerDetails.none();
    return caller(
        params, known, needsUser(params, known) ? users.resolve(request) : Optional.empty(), login);
  }

  Mono<Caller> ofStreamed(ChatClientRequest request, Login login) {
    CallParams params = new CallParams(request);
    Mono<CallerDetails> resolved =
        useMemory(params) ? details.resolveStreamed(request) : Mono.empty();
    return resolved
        .defaultIfEmpty(CallerDetails.none())
        .flatMap(
            known ->
                (needsUser(params, known) ? users.resolveStreamed(request) : Mono.<String>empty())
                    .singleOptional()
                    .map(user -> caller(params, known, user, login)));
  }

  /** Returns whether calls with these parameters may get memory. */
  boolean useMemory(CallParams params) {
    return params.allows(EngramParams.MEMORY)
        && (defaultUser != null || params.namesOwner() || params.lacksOnlyUser());
  }

  private static boolean needsUser(CallParams params, CallerDetails known) {
    return params.lacksOnlyUser() && known.user().filter(Identity::isGiven).isEmpty();
  }

  private Caller caller(
      CallParams params, CallerDetails known, Optional<String> asked, Login login) {
    Optional<MemoryScope> owner;
    if (params.lacksOnlyUser()) {
      String conversation = params.conversationId().orElseThrow();
      owner =
          known
              .user()
              .filter(Identity::isGiven)
              .or(() -> asked.filter(Identity::isGiven))
              .map(MemoryScope::user)
              .or(() -> ownerOf(conversation, login));
    } else {
      // A call without a conversation, such as a query transformer's, is not the login's chat.
      owner =
          params
              .wholeScope()
              .or(
                  () ->
                      identity.resolve(
                          params.user().or(() -> sessionUser(params, login)).orElse(defaultUser),
                          null));
    }
    return new Caller(owner.map(found -> params.within(found, known)), known, login);
  }

  private Optional<MemoryScope> ownerOf(String conversation, Login login) {
    Optional<MemoryScope> owner = login.ownerOf(conversation, usersFromSecurity, defaultUser);
    if (owner.isEmpty() && !warned.getAndSet(true)) {
      log.warn(
          "A call came without a security context, so it has no memory. Pass {}, or carry the"
              + " context over: with contextCapture() on a stream, or with"
              + " DelegatingSecurityContextExecutor to another thread.",
          EngramParams.USER_ID);
    }
    return owner;
  }

  /** Spring AI's parameter often comes from the request, so a login outranks it. */
  private Optional<String> sessionUser(CallParams params, Login login) {
    Optional<String> named = params.sessionUser();
    if (named.isEmpty() || !usersFromSecurity || login.userId().isEmpty()) {
      return named;
    }
    if (!login.isCalled(named.get())) {
      throw new IllegalArgumentException(
          "The advisor parameter "
              + CallParams.SESSION_USER_ID
              + " names someone other than the signed-in user. To act for another user, pass "
              + EngramParams.USER_ID
              + ".");
    }
    return login.userId();
  }
}
