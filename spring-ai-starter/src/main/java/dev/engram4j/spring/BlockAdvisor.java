package dev.engram4j.spring;

import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.core.Ordered;
import reactor.core.publisher.Flux;

/**
 * Adds the recalled block just before the model is called. RAG advisors search with the user's
 * message, so they must have run by then. Inside a tool loop it runs on every round, each of which
 * starts from a prompt without the block.
 */
final class BlockAdvisor implements CallAdvisor, StreamAdvisor {
  @Override
  public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
    return chain.nextCall(
        Exchange.of(request).map(exchange -> exchange.toModel(request)).orElse(request));
  }

  @Override
  public Flux<ChatClientResponse> adviseStream(
      ChatClientRequest request, StreamAdvisorChain chain) {
    return Exchange.of(request)
        .map(
            exchange ->
                Blocking.get(() -> exchange.toModel(request)).flatMapMany(chain::nextStream))
        .orElseGet(() -> chain.nextStream(request));
  }

  @Override
  public String getName() {
    return "engram4j-block";
  }

  @Override
  public int getOrder() {
    return Ordered.LOWEST_PRECEDENCE - 100;
  }
}
