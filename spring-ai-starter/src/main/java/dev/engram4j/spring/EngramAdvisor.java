package dev.engram4j.spring;

import static java.util.Objects.requireNonNull;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.boot.Login;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.WindowLimit;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.contextpropagation.ObservationThreadLocalAccessor;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Gives a {@code ChatClient} memory: it supplies the conversation's window, recalls what bears on
 * the user's message, and records the turn once it is complete. Thread-safe.
 *
 * <p>Under Spring Boot every injected {@code ChatClient.Builder} has it already; {@link #attach}
 * gives it to any other. It engages only on calls that name a user or a conversation, with the
 * parameters of {@link EngramParams}. If the chain has one of Spring AI's memory advisors, the
 * window is left to that one.
 *
 * <p>If memory is late or down, a call goes on without it, unless turns are set to fail; then it
 * throws {@link dev.engram4j.EngramException}. A parameter of the wrong type or value fails the
 * call with an {@link IllegalArgumentException} that names it.
 */
public final class EngramAdvisor implements CallAdvisor, StreamAdvisor {
  /**
   * The place in the chain: outside Spring AI's memory, tool and RAG advisors, so that it sees the
   * user's own words.
   */
  public static final int ORDER = Ordered.HIGHEST_PRECEDENCE + 100;

  static final String ADVICE =
      "Pass the advisor parameter "
          + EngramParams.USER_ID
          + " or "
          + EngramParams.CONVERSATION_ID
          + ", or set engram4j.default-user.";

  private final AdvisorSettings settings;

  private final Callers callers;

  private EngramAdvisor(Builder builder) {
    this.settings =
        new AdvisorSettings(
            builder.memory,
            Chat.of(builder.memory),
            builder.observations,
            builder.window,
            builder.keepsStoppedStreams,
            builder.tools,
            builder.placement);
    this.callers =
        new Callers(
            builder.identity,
            builder.callers,
            builder.users,
            builder.defaultUser,
            builder.usersFromSecurity,
            new AtomicBoolean());
  }

  /** Returns a builder, for an application that does without auto-configuration. */
  public static Builder builder(Engram memory) {
    return new Builder(memory);
  }

  /**
   * Adds this advisor to a client with its two companions: one outside all other advisors, which
   * sees the answer as it is delivered, and one inside them, which sees the user's words as the
   * model gets them and adds the recalled block. An advisor that is added alone sees neither.
   * Attaching twice does no harm.
   */
  public ChatClient.Builder attach(ChatClient.Builder client) {
    return Templates.watch(client)
        .defaultAdvisors(new DeliveryAdvisor(callers), this, new BlockAdvisor());
  }

  @Override
  public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
    if (passes(request)) {
      return chain.nextCall(request);
    }
    Delivery delivery = Delivery.of(request).orElse(null);
    if (delivery == null) {
      return new Delivery(request, Login.current()).call(marked -> adviseCall(marked, chain));
    }
    Callers.Caller caller = callers.of(request, delivery.login());
    if (caller.scope().isEmpty()) {
      return chain.nextCall(withoutWindow(request, caller));
    }
    AdvisedCall call =
        new AdvisedCall(settings, caller, request, delivery, chain.getCallAdvisors(), null);
    try {
      return call.annotate(Chains.withoutCaches(chain, this).nextCall(call.begin()));
    } catch (RuntimeException e) {
      delivery.fail(e); // Now, in case an advisor further out answers in the model's place.
      throw e;
    }
  }

  @Override
  public Flux<ChatClientResponse> adviseStream(
      ChatClientRequest request, StreamAdvisorChain chain) {
    if (passes(request)) {
      return chain.nextStream(request);
    }
    Delivery delivery = Delivery.of(request).orElse(null);
    if (delivery == null) {
      return StreamLogins.current()
          .flatMapMany(
              login -> new Delivery(request, login).stream(marked -> adviseStream(marked, chain)));
    }
    return Flux.deferContextual(
        context -> {
          Observation parent = context.getOrDefault(ObservationThreadLocalAccessor.KEY, null);
          return callers
              .ofStreamed(request, delivery.login())
              .flatMapMany(
                  caller ->
                      caller.scope().isEmpty()
                          ? chain.nextStream(withoutWindow(request, caller))
                          : stream(
                              new AdvisedCall(
                                  settings,
                                  caller,
                                  request,
                                  delivery,
                                  chain.getStreamAdvisors(),
                                  parent),
                              delivery,
                              chain));
        });
  }

  @Override
  public String getName() {
    return "engram4j";
  }

  @Override
  public int getOrder() {
    return ORDER;
  }

  private static boolean passes(ChatClientRequest request) {
    return AdvisedCall.of(request).isPresent()
        || !new CallParams(request).allows(EngramParams.MEMORY);
  }

  /** Keeps a caller who may be anybody out of the window that all such callers would share. */
  private static ChatClientRequest withoutWindow(ChatClientRequest request, Callers.Caller caller) {
    return new WindowKey(Optional.empty(), caller.login()).bind(request);
  }

  private Flux<ChatClientResponse> stream(
      AdvisedCall call, Delivery delivery, StreamAdvisorChain chain) {
    return Blocking.get(call::begin)
        .flatMapMany(Chains.withoutCaches(chain, this)::nextStream)
        .map(call::annotate)
        .onErrorResume(e -> Blocking.run(() -> delivery.fail(e)).then(Mono.error(e)));
  }

  /** Configures an {@link EngramAdvisor}. Every setting has a default. Not thread-safe. */
  public static final class Builder {
    private final Engram memory;
    private WindowLimit window = WindowLimit.defaults();
    private boolean keepsStoppedStreams;
    private CallerResolver callers = request -> CallerDetails.none();
    private UserResolver users = request -> Optional.empty();
    private @Nullable String defaultUser;
    private boolean usersFromSecurity;
    private ToolAccess tools = ToolAccess.NONE;
    private BlockPlacement placement = BlockPlacement.USER;
    private ObservationRegistry observations = ObservationRegistry.NOOP;
    private Identity identity = new Identity(ADVICE);

    private Builder(Engram memory) {
      this.memory = requireNonNull(memory, "memory");
    }

    /**
     * Sets how many recent messages the model is sent: 20 by default, 0 for no window. Unless
     * {@link #windowTokens} is set too, none of them is dropped for its size.
     *
     * @throws IllegalArgumentException if the number is negative
     */
    public Builder windowSize(int messages) {
      this.window = window.messages(messages);
      return this;
    }

    /**
     * Sets how many tokens a request's messages may take, within a tool loop too; 24,000 by
     * default. When they would take more, old tool results shrink to stubs and old turns are
     * dropped. The system message, the user's message and the words of the turn before it are never
     * cut. Unless {@link #windowSize} is set too, the number of messages is then not limited.
     *
     * @throws IllegalArgumentException if the number is less than 1,000
     */
    public Builder windowTokens(int tokens) {
      this.window = window.tokens(tokens);
      return this;
    }

    /**
     * Sets whether a stream that is cancelled keeps the answer as far as it came. By default only
     * the user's words are kept.
     */
    public Builder keepStoppedStreams(boolean keep) {
      this.keepsStoppedStreams = keep;
      return this;
    }

    /** Sets who names the user of a call that passes only a conversation id. */
    public Builder userResolver(UserResolver users) {
      this.users = requireNonNull(users, "users");
      return this;
    }

    /**
     * Sets whether Spring Security's principal is the user of a call that passes only a
     * conversation id. By default it is not, since a login may stand for many people.
     */
    public Builder usersFromSecurity(boolean are) {
      this.usersFromSecurity = are;
      return this;
    }

    /** Sets who supplies the user, tenant and zone that a call does not pass. */
    public Builder callerResolver(CallerResolver callers) {
      this.callers = requireNonNull(callers, "callers");
      return this;
    }

    /**
     * Sets the user of every call that has no other, for an application with a single user.
     *
     * @throws IllegalArgumentException if the id is blank, too long or {@code "default"}
     */
    public Builder defaultUser(String id) {
      if (!Identity.isGiven(MemoryScope.user(id).ownerId())) {
        throw new IllegalArgumentException(
            "The default user cannot be named \"" + id + "\", which Spring AI uses for nobody.");
      }
      this.defaultUser = id;
      return this;
    }

    /** Sets the memory tools of calls that do not choose their own; none by default. */
    public Builder tools(ToolAccess tools) {
      this.tools = requireNonNull(tools, "tools");
      return this;
    }

    /** Sets where the recalled block goes; with the user's message by default. */
    public Builder blockPlacement(BlockPlacement placement) {
      this.placement = requireNonNull(placement, "placement");
      return this;
    }

    /** Reports each recall and each recording as an observation. */
    public Builder observationRegistry(ObservationRegistry observations) {
      this.observations = requireNonNull(observations, "observations");
      return this;
    }

    /** Shares the note that ids were found missing, so that an application is told only once. */
    Builder identity(Identity identity) {
      this.identity = identity;
      return this;
    }

    /** Returns the advisor. The memory, which may be a proxy, remains the caller's to close. */
    public EngramAdvisor build() {
      return new EngramAdvisor(this);
    }
  }
}
