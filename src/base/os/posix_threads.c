#include "base/os/os.h"

#include <pthread.h>

/* The default stack size varies from 128 KiB to 8 MiB between systems. */
enum { MAX_THREADS = 256, STACK_SIZE = 8 << 20 };

static pthread_mutex_t once_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

void kiln_os_once(atomic_bool *done, void (*work)(void))
{
    if (*done) {
        return;
    }
    pthread_mutex_lock(&once_lock);
    if (!*done) {
        work();
        *done = true;
    }
    pthread_mutex_unlock(&once_lock);
}

void kiln_os_lock(void)
{
    pthread_mutex_lock(&table_lock);
}

void kiln_os_unlock(void)
{
    pthread_mutex_unlock(&table_lock);
}

typedef struct thread_job {
    void (*work)(void *shared, bool is_caller);
    void *shared;
} thread_job;

static void *run_job(void *argument)
{
    const thread_job *job = argument;
    job->work(job->shared, false);
    return NULL;
}

void kiln_os_run_threads(uint32_t count, void (*work)(void *shared, bool is_caller), void *shared)
{
    pthread_t threads[MAX_THREADS];
    pthread_attr_t attributes;
    thread_job job = {work, shared};
    uint32_t started = 0;

    /* A thread that cannot start leaves its share to the others. */
    if (count > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        while (started + 1 < count && started < MAX_THREADS &&
               pthread_create(&threads[started], &attributes, run_job, &job) == 0) {
            started++;
        }
        pthread_attr_destroy(&attributes);
    }
    work(shared, true);
    for (uint32_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
}
