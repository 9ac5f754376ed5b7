// The builder's side of ilc/optimize/lent_tasks.c. A lent task lies on its caller's stack, so nothing may keep it. To wait,
// the builder overwrites its task in any case.
using System;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace Ilc;

[Replaces("System.Runtime.CompilerServices.AsyncTaskMethodBuilder`1")]
static class TaskBuilderBodies
{
    const int LentState = (int)(Task.TaskStateFlags.RanToCompletion | Task.TaskStateFlags.Started);

    public static void SetResult<T>(ref AsyncTaskMethodBuilder<T> self, T result)
    {
        if (self.m_task is not { } task)
            self.m_task = Task.FromResult(result);
        else if (task.m_stateFlags == LentState)
            task.m_result = result;
        else
            AsyncTaskMethodBuilder<T>.SetExistingTaskResult(task, result);
    }

    public static void SetException<T>(ref AsyncTaskMethodBuilder<T> self, Exception exception)
    {
        if (self.m_task?.m_stateFlags == LentState)
            self.m_task = null!;
        AsyncTaskMethodBuilder<T>.SetException(exception, ref self.m_task!);
    }
}
