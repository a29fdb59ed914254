package com.example.shop.domain.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.shop.DatabaseTest;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class ProductIsolationTest extends DatabaseTest {
    @Autowired
    private ProductRepository products;

    @Test
    void onlyItsOwnTenantSeesAProduct() {
        as(NORTH, () -> products.save(new Product("anvil", new BigDecimal("90.00"))));

        assertThat(as(NORTH, () -> products.findBySku("anvil"))).isPresent();
        assertThat(as(SOUTH, () -> products.findBySku("anvil"))).isEmpty();
        assertThat(products.findBySku("anvil")).isEmpty();
    }
}
