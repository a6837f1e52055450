package main

import (
	"fmt"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/iam"
	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/ssm"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

const trust = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ecs-tasks.amazonaws.com"}}]}`

// Service is a role, and the settings that it may read.
type Service struct {
	pulumi.ResourceState
	Role pulumi.StringOutput
}

func NewService(ctx *pulumi.Context, name string, settings pulumi.StringMap) (*Service, error) {
	service := &Service{}
	if err := ctx.RegisterComponentResource("services:index:Service", name, service); err != nil {
		return nil, err
	}
	inside := pulumi.Parent(service)

	role, err := iam.NewRole(ctx, name, &iam.RoleArgs{AssumeRolePolicy: pulumi.String(trust)}, inside)
	if err != nil {
		return nil, err
	}
	for key, value := range settings {
		parameter, err := ssm.NewParameter(ctx, name+"-"+key, &ssm.ParameterArgs{
			Name:  pulumi.String(fmt.Sprintf("/%s/%s/%s", ctx.Stack(), name, key)),
			Type:  pulumi.String("String"),
			Value: value,
		}, inside)
		if err != nil {
			return nil, err
		}
		policy := pulumi.Sprintf(
			`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"ssm:GetParameter","Resource":"%s"}]}`,
			parameter.Arn,
		)
		_, err = iam.NewRolePolicy(ctx, name+"-"+key, &iam.RolePolicyArgs{Role: role.ID(), Policy: policy}, inside)
		if err != nil {
			return nil, err
		}
	}
	service.Role = role.Arn
	return service, ctx.RegisterResourceOutputs(service, pulumi.Map{"role": role.Arn})
}

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		replicas := pulumi.String(config.Require(ctx, "replicas"))
		// Each service is told the role of the one that calls it.
		var caller pulumi.StringInput = pulumi.String("nobody")
		for _, name := range []string{"shop", "orders", "billing"} {
			service, err := NewService(ctx, name, pulumi.StringMap{"replicas": replicas, "caller": caller})
			if err != nil {
				return err
			}
			ctx.Export(name, service.Role)
			caller = service.Role
		}
		return nil
	})
}
