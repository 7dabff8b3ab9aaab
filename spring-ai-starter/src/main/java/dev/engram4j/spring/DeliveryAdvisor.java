package dev.engram4j.spring;

import dev.engram4j.boot.Login;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.core.PriorityOrdered;
import reactor.core.publisher.Flux;

/**
 * Opens a call's {@link Delivery}. Being {@link PriorityOrdered} puts it before any other order.
 */
record DeliveryAdvisor(Callers callers) implements CallAdvisor, StreamAdvisor, PriorityOrdered {
  @Override
  public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
    return passes(request)
        ? chain.nextCall(request)
        : new Delivery(request, Login.current()).call(Chains.withoutCaches(chain, this)::nextCall);
  }

  @Override
  public Flux<ChatClientResponse> adviseStream(
      ChatClientRequest request, StreamAdvisorChain chain) {
    return passes(request)
        ? chain.nextStream(request)
        : StreamLogins.current()
            .flatMapMany(
                login ->
                    new Delivery(request, login)
                        .stream(Chains.withoutCaches(chain, this)::nextStream));
  }

  @Override
  public String getName() {
    return "engram4j-delivery";
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  private boolean passes(ChatClientRequest request) {
    return Delivery.of(request).isPresent() || !callers.useMemory(new CallParams(request));
  }
}
