package dev.engram4j.langchain4j.boot;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.annotation.AnnotatedElementUtils;

/**
 * Attaches memory to each {@code @AiService}. Spring shows a post-processor first the factory that
 * LangChain4j has wired with the application's beans, and later, under the same name, its service.
 */
final class AiServicePostProcessor implements BeanPostProcessor, PriorityOrdered {
  private final ServiceSetup setup;
  private final Map<String, DeclaredService> services = new ConcurrentHashMap<>();

  AiServicePostProcessor(ServiceSetup setup) {
    this.setup = setup;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof FactoryBean<?> factory) {
      if (DeclaredService.isFactory(factory)) {
        Class<?> type = requireNonNull(factory.getObjectType());
        if (!AnnotatedElementUtils.hasAnnotation(type, WithoutMemory.class)) {
          services.put(name, DeclaredService.prepare(factory, type));
        }
      }
      return bean;
    }
    DeclaredService service = services.get(name);
    return service == null ? bean : setup.apply(service.type(), service.builderOf(bean)).build();
  }

  /** First, so that the service is not yet wrapped in a proxy of Spring's. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}
