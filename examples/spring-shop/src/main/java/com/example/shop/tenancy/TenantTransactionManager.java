package com.example.shop.tenancy;

import jakarta.persistence.EntityManagerFactory;
import org.springframework.orm.jpa.EntityManagerFactoryUtils;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.stereotype.Component;
import org.springframework.transaction.TransactionDefinition;

/** Names the tenant to PostgreSQL as each transaction begins. With no tenant, the policies show no rows. */
@Component("transactionManager")
class TenantTransactionManager extends JpaTransactionManager {
    TenantTransactionManager(EntityManagerFactory factory) {
        super(factory);
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
        super.doBegin(transaction, definition);
        TenantContext.current().ifPresent(tenantId -> EntityManagerFactoryUtils
                .getTransactionalEntityManager(obtainEntityManagerFactory())
                .createNativeQuery("SELECT set_config('app.current_tenant_id', ?1, true)")
                .setParameter(1, tenantId.toString())
                .getSingleResult());
    }
}
